"""Whether a database holds a site, and keeping its tables in step with the code."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor

MIGRATION_LOCK = 0x6764


class UnusableData(Exception):
    """A database or backup that must be left as it is."""


def has_site() -> bool:
    """Makes no SQLite file where there is none."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return "classroom_user" in connection.introspection.table_names()


def place_of_site() -> str:
    name = connection.settings_dict["NAME"]
    return str(settings.DATA_DIR) if connection.vendor == "sqlite" else f"the PostgreSQL database {name}"


def empty_write_ahead_log() -> None:
    """After this, a plain copy of SQLite's one file holds all the work."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def commit_without_waiting_for_disk() -> None:
    """For a worker, since what a power cut takes of its last commits is graded again, with the same result.

    Accepting a submission always waits, and that saves all that was committed before it.
    """

    def set_up(connection: BaseDatabaseWrapper, **_signal: object) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "PRAGMA synchronous=NORMAL" if connection.vendor == "sqlite" else "SET synchronous_commit=off"
            )

    connection_created.connect(set_up, weak=False)


def is_up_to_date(alias: str = DEFAULT_DB_ALIAS) -> bool:
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if any(app in loader.migrated_apps for app, _ in loader.applied_migrations.keys() - loader.graph.nodes.keys()):
        raise UnusableData("This data was written by a newer gdcourse. Upgrade, then try again.")
    return not executor.migration_plan(loader.graph.leaf_nodes())


def bring_up_to_date(alias: str = DEFAULT_DB_ALIAS) -> None:
    if not is_up_to_date(alias):
        with _alone():
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Two commands started together must not both migrate."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
