"""What commands that use the database start with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click


def start_django(migrate: bool = True) -> None:
    """Call before importing anything that imports a model."""
    if os.name != "posix":
        raise click.ClickException("On Windows, run the site in WSL 2 or with Docker Compose.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gdcourse.settings")
    import django

    from gdcourse.hosting.database import bring_up_to_date

    with plain_errors():
        django.setup()
        if migrate:
            bring_up_to_date()


@contextmanager
def plain_errors() -> Iterator[None]:
    """Trouble that whoever hosts the site can mend gets a sentence, not a traceback."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    from gdcourse.hosting.database import UnusableData

    try:
        yield
    except (ImproperlyConfigured, UnusableData, OSError) as error:
        raise click.ClickException(str(error)) from error
    except DatabaseError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from error
