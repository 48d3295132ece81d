"""What commands that use the database start with."""

import os

import click


def start_django(migrate: bool = True) -> None:
    """Call before importing anything that imports a model."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gdcourse.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    try:
        django.setup()
        if migrate:
            from gdcourse.hosting.database import bring_up_to_date

            bring_up_to_date()
    except (ImproperlyConfigured, OSError) as error:
        raise click.ClickException(str(error)) from error
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from error
