import click

from ._django import start_django


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Print a new API token for an account. Its owner can revoke it on their API tokens page."""
    start_django()

    from classroom.models import User
    from gdcourse.api.tokens import new_token

    user = User.objects.filter(email=email.strip().lower(), is_active=True).first()
    if not user:
        raise click.ClickException(f"No account that may sign in has the address {email}.")
    click.echo(new_token(user, "Made with gdcourse token"))
