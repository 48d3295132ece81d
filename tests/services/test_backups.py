import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from benchmarks.programs import postgres
from benchmarks.site import ROOT, Visitor, clean_environment, gdcourse, inside, running_site
from tests.samples import RIGHT

# One database made by each release, with the gradebook that it gave then.
RELEASES = sorted((ROOT / "tests" / "releases").glob("*.sql"))
DATABASE_NAME = "gdcourse.sqlite3"
# The tables whose rows a migration fills in.
MIGRATED = {"classroom.section", "classroom.enrollment", "exercises.submission", "lti.context", "lti.membership"}


def sqlite_site(folder):
    return clean_environment(GDCOURSE_DATA_DIR=folder)


def succeed(environment, *arguments):
    done = gdcourse(environment, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def backup_from(release, folder):
    file = folder / "release.sqlite3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript(release.read_text())
    return file


def every_row(environment):
    command = [sys.executable, ROOT / "manage.py", "dumpdata", "--all"]
    rows = json.loads(subprocess.check_output(command, env=environment))
    return {(row["model"], row["pk"]): row["fields"] for row in rows}


@pytest.mark.drill
def test_an_old_backup_is_migrated_as_the_site_that_it_came_from_would_be(folder, empty_site):
    shutil.copytree(empty_site, folder / "restored")
    restored, upgraded = sqlite_site(folder / "restored"), sqlite_site(folder / "upgraded")
    backup = backup_from(RELEASES[0], folder)
    succeed(restored, "restore", backup)
    (folder / "upgraded").mkdir(exist_ok=True)
    shutil.copy(backup, folder / "upgraded" / DATABASE_NAME)
    succeed(upgraded, "export", "demo")
    ours = [{key: row for key, row in every_row(each).items() if key[0] in MIGRATED} for each in (restored, upgraded)]
    assert ours[0] == ours[1] and ours[0]["classroom.section", 1]["is_demo"]


@pytest.mark.drill
def test_a_site_moves_to_postgresql_and_back_whole(needs_services, folder):
    small, again = sqlite_site(folder / "small"), sqlite_site(folder / "again")
    backup = backup_from(RELEASES[0], folder)
    succeed(small, "restore", backup)
    with postgres(folder, "-c", "fsync=off") as server:
        grown = clean_environment(DATABASE_URL=server.url, GDCOURSE_SECRET_KEY="for this test")
        succeed(grown, "restore", backup)
        assert succeed(grown, "export", "demo") == RELEASES[0].with_suffix(".csv").read_text()
        succeed(grown, "backup", folder / "grown.sqlite3")
        assert len(inside(grown, "enroll", 2)) == 2, "new rows get new ids"
    succeed(again, "restore", folder / "grown.sqlite3")
    assert every_row(again) == every_row(small)


@pytest.mark.drill
def test_a_backup_of_a_live_site_is_consistent_and_private(folder):
    with running_site() as site:
        tokens, accepted, stop = site.inside("enroll", 200), [], threading.Event()

        def keep_submitting():
            visitor = Visitor(site.web.url)
            while not stop.wait(0.01):
                accepted.append(visitor.graded(tokens[len(accepted) % len(tokens)], RIGHT)["id"])

        first = Visitor(site.web.url).graded(tokens[0], RIGHT)["id"]
        (submitter := threading.Thread(target=keep_submitting)).start()
        done = site.command("backup", folder / "live.sqlite3")
        stop.set()
        submitter.join()
        assert done.returncode == 0, done.stderr

        refused = site.command("restore", folder / "live.sqlite3")
        assert (refused.returncode, "never overwrites" in refused.stderr) == (1, True)
        assert len(site.inside("submissions")) == len(accepted) + 1

    assert (folder / "live.sqlite3").stat().st_mode & 0o077 == 0
    succeed(sqlite_site(folder / "new"), "restore", folder / "live.sqlite3")
    restored = inside(sqlite_site(folder / "new"), "submissions")
    assert [row["id"] for row in restored] == [first, *accepted][: max(len(restored), 1)]
    assert all(len(row["statuses"]) == 1 and row["score"] == row["reported_score"] for row in restored)


def test_what_is_not_a_usable_backup_is_refused(folder, empty_site):
    site, backup = sqlite_site(folder / "data"), backup_from(RELEASES[0], folder)
    (folder / "cut").write_bytes(backup.read_bytes()[:-10_000])
    with closing(sqlite3.connect(backup)) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('classroom', '9999_x', '2099-01-01')"
        )

    assert "There is no site in" in gdcourse(site, "backup", folder / "nothing").stderr
    shutil.copytree(empty_site, folder / "data")
    assert "not a whole gdcourse backup" in gdcourse(site, "restore", folder / "cut").stderr
    assert "newer gdcourse" in gdcourse(site, "restore", backup).stderr
