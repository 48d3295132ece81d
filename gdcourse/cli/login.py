import click

from ._django import start_django


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Print a one-time link that signs EMAIL in, and can set a new password."""
    start_django()

    from classroom.links import sign_in_link
    from classroom.models import User

    user = User.objects.filter(email=email.strip().lower(), is_active=True).first()
    if not user:
        raise click.ClickException(f"No account that may sign in has the address {email}.")
    click.echo(sign_in_link(user))
