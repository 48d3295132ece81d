"""Keeping the database's tables in step with the code."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def is_up_to_date() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def bring_up_to_date() -> None:
    if not is_up_to_date():
        call_command("migrate", verbosity=0, skip_checks=True)
