"""A backup is one SQLite file, whichever database the site uses."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Field, Model

from classroom.models import Section, User

from .database import UnusableData, bring_up_to_date, is_up_to_date

COPY = "backup"
ROWS_AT_ONCE = 500


def back_up(file: Path) -> None:
    """Safe on a live site. `file` is replaced only by a whole copy, which only its owner can read."""
    if connection.vendor == "sqlite" and file.exists() and file.samefile(connection.settings_dict["NAME"]):
        raise UnusableData(f"{file} is the site's own database. Name another file.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        draft = Path(folder, "unfinished")
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(draft)])
        else:
            _copy_postgresql_into(draft)
        draft.chmod(0o600)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)


def restore(file: Path) -> None:
    """All or nothing, into a site that has no people or sections. `file` is only read."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "restore.sqlite3")
        _copy_checked(file, draft)
        with _opened(draft), transaction.atomic():
            if User.objects.exists() or Section.objects.exists():
                raise UnusableData("This site already has data, and restoring never overwrites. Use an empty one.")
            _copy_rows(COPY, DEFAULT_DB_ALIAS)


def _copy_postgresql_into(draft: Path) -> None:
    if not is_up_to_date():
        raise UnusableData("The database is older than this gdcourse. Start the site once, so that it migrates.")
    with _opened(draft), transaction.atomic(), transaction.atomic(using=COPY), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy_rows(DEFAULT_DB_ALIAS, COPY)


def _copy_checked(file: Path, draft: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source:
            source.execute(f"SELECT 1 FROM {User._meta.db_table}")
            if source.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise UnusableData(f"{file} is damaged.")
            source.execute("VACUUM INTO ?", [str(draft)])
    except sqlite3.DatabaseError as error:
        raise UnusableData(f"{file} is not a whole gdcourse backup ({error}).") from error


@contextmanager
def _opened(file: Path) -> Iterator[None]:
    """Makes `file` the database called COPY, with today's tables."""
    added = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": {"init_command": "PRAGMA synchronous=0"}}
    connections.settings[COPY] = connections.configure_settings({DEFAULT_DB_ALIAS: added})[DEFAULT_DB_ALIAS]
    try:
        bring_up_to_date(COPY)
        yield
    finally:
        connections[COPY].close()
        del connections[COPY], connections.settings[COPY]


def _copy_rows(source: str, target: str) -> None:
    """Both databases check foreign keys at the commit, so the order of the tables does not matter."""
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    operations = connections[target].ops
    # Migrating fills a few tables, such as the content types.
    operations.execute_sql_flush(operations.sql_flush(no_style(), [model._meta.db_table for model in models]))
    for model in models:
        _copy_table(model, source, target)
    with connections[target].cursor() as cursor:
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_table(model: type[Model], source: str, target: str) -> None:
    """Not `bulk_create` or `dumpdata`: one would restamp automatic dates, and the other cuts off microseconds."""
    database = connections[target]
    fields = [each for each in model._meta.get_fields() if isinstance(each, Field) and not each.many_to_many]
    quote = database.ops.quote_name
    columns = ", ".join(quote(field.column) for field in fields)
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    stored = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    rows = (
        [field.get_db_prep_save(value, database) for field, value in zip(fields, row, strict=True)]
        for row in stored.iterator(ROWS_AT_ONCE)
    )
    with database.cursor() as cursor:
        while some := list(islice(rows, ROWS_AT_ONCE)):
            cursor.executemany(insert, some)
