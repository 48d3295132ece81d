from typing import TYPE_CHECKING

import click

from ._django import start_django

if TYPE_CHECKING:
    from classroom.models import User


@click.group()
def command() -> None:
    """Export or erase one person's data."""


@command.command()
@click.argument("email")
def export(email: str) -> None:
    """Print all that is held about EMAIL as JSON, with staff's reasons and marks that are still held back."""
    user = _account(email)

    from classroom.accounts.personal_data import all_data, as_json

    click.echo(as_json(all_data(user)))


@command.command()
@click.argument("email")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(email: str, yes: bool) -> None:
    """Delete EMAIL's account, work and grades, for good."""
    user = _account(email)

    from classroom.accounts import personal_data

    if reason := personal_data.why_not_erase(user):
        raise click.ClickException(reason)
    for kind, count in personal_data.count_rows(user).items():
        click.echo(f"{count:>7}  {kind}")
    if not yes:
        click.confirm(f"Erase {user}, with all of this, for good?", abort=True)
    personal_data.erase(user)
    click.echo("Erased. Backups from before now still hold it.")


def _account(email: str) -> "User":
    start_django()

    from classroom.models import User

    if user := User.objects.filter(email=email.strip().lower()).first():
        return user
    raise click.ClickException(f"No account has the address {email}. Those with none are under /admin/.")
