"""A site that a release made starts under today's code, with its grades, code and reports whole."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.core.management import call_command

from benchmarks.browser import Browser
from benchmarks.programs import postgres_programs
from benchmarks.site import ROOT, running_site

RELEASES = sorted((ROOT / "tests" / "releases").glob("*.sql"))
STORED = """
    SELECT work_id, code, report FROM exercises_submission JOIN exercises_grading ON submission_id = work_id
    WHERE is_current
"""


def load(release, site):
    if site.postgres:
        psql = [postgres_programs() / "psql", "--set=ON_ERROR_STOP=1", site.postgres.url]
        subprocess.run([*psql, "--file", release.with_suffix(".pgdump")], check=True, capture_output=True)
    else:
        site.database_file.parent.mkdir()
        with closing(sqlite3.connect(site.database_file)) as database:
            database.executescript(release.read_text())


@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.stem)
@pytest.mark.parametrize("on_postgresql", [False, pytest.param(True, marks=pytest.mark.drill)])
def test_a_releases_site_upgrades_with_its_grades_and_reports_whole(release, on_postgresql, request):
    if on_postgresql:
        request.getfixturevalue("needs_services")
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(release.read_text())
        stored = database.execute(STORED).fetchall()

    with running_site(int(on_postgresql), prepare=lambda site: load(release, site)) as site:
        assert site.command("export", "demo").stdout == release.with_suffix(".csv").read_text()

        instructor = Browser(site.web.url, *site.inside("sign_in", "instructor@example.org"))
        for pk, code, report in stored:
            served = json.loads(instructor.open(f"/api/submissions/{pk}"))
            assert (served["code"], served["report"]) == (code, json.loads(report) | {"location": None})
            assert b'class="report' in instructor.open(f"/sections/demo/submissions/{pk}/")
        assert len(stored) > 20


def test_the_migrations_lead_to_todays_models(db, settings):
    """`make test` makes its tables straight from the models, which is quicker."""
    settings.MIGRATION_MODULES = {}
    call_command("makemigrations", check=True, dry_run=True)
