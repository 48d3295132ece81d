import click

from ._django import start_django
from ._lookup import active_account


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Print a new API token for an account. Its owner can revoke it on their API tokens page."""
    start_django()

    from gdcourse.api.tokens import new_token

    click.echo(new_token(active_account(email), "Made with gdcourse token"))
