import click

from ._django import start_django
from ._lookup import active_account


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Print a one-time link that signs EMAIL in, and can set a new password."""
    start_django()

    from classroom.links import sign_in_link

    click.echo(sign_in_link(active_account(email)))
