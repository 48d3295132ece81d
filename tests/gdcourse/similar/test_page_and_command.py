import json
import subprocess
import sys
from datetime import timedelta
from random import Random

import pytest
from click.testing import CliRunner
from django.utils import timezone

from classroom.models import Work
from exercises.models import Submission
from gdcourse.cli import main
from gdcourse.similar import fingerprints
from gdcourse.similar.features import structure_of, text_of
from gdcourse.similar.models import Fingerprint
from tests.gdcourse.similar.classes import UNUSUAL, honest
from tests.gdcourse.similar.disguises import in_every_way


@pytest.fixture
def hand_in(enroll, batch_gd):
    """Adds a student who submitted each (code, score) in turn."""

    def hand_in(name, *submissions, **place):
        student = enroll(name=name, email=f"{name.lower()}@example.org", **place)
        for code, score in submissions:
            work = Work.objects.create(enrollment=student, assignment=batch_gd, score=score)
            Submission.objects.create(work=work, own_code=code, seed=0)

    return hand_in


def listed():
    result = CliRunner().invoke(main, ["similar", "spring", "batch-gd", "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_latest_and_counted_submissions_of_students_are_compared_and_no_others(hand_in):
    rng = Random(0)
    hand_in("Counted", (UNUSUAL, 1), (honest(rng), 0.5))
    assert listed() == []
    hand_in("Latest", ("x = 1", 1), (in_every_way(UNUSUAL, rng), 0.5))
    hand_in("Neither", (UNUSUAL, 0.5), ("x = 2", 1))
    hand_in("Dropped", (UNUSUAL, 1), dropped=True)
    hand_in("Assistant", (UNUSUAL, 1), role=2)

    [pair] = listed()

    assert pair == {"students": ["counted@example.org", "latest@example.org"], "score": pytest.approx(0.95, abs=0.05)}


def test_staff_see_a_pair_side_by_side_with_its_shared_lines_marked(hand_in, instructor, client_for, batch_gd):
    staff, url = client_for(instructor), f"/sections/spring/similar/{batch_gd.pk}/"
    assert "nothing to compare" in staff.get(url).text
    hand_in("Ada", (UNUSUAL, 1))
    hand_in("Bo", (f"# <b>Mine</b>\n{UNUSUAL}", 1))

    page = staff.get(url)

    assert "a reason to look, never a verdict" in page.text and "<b>Mine" not in page.text
    [pair] = page.context["pairs"]
    ada, bo = ([line.number for line in side["lines"] if line.kind] for side in pair["sides"])
    assert 6 in ada and 1 not in ada
    assert bo == [number + 1 for number in ada]


def test_the_command_names_the_exercises_when_given_another(batch_gd):
    result = CliRunner().invoke(main, ["similar", "spring", "batch"])
    assert result.exit_code == 1 and "batch-gd" in result.stderr


def test_features_are_the_same_in_another_process():
    show = (
        "sorted(structure_of(code, set()).features), structure_of(code, set()).wording, sorted(text_of(code).features)"
    )
    program = f"from gdcourse.similar.features import *; code = {UNUSUAL!r}; print(({show}))"
    structure = structure_of(UNUSUAL, set())
    here = sorted(structure.features), structure.wording, sorted(text_of(UNUSUAL).features)
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(here)


def test_fingerprints_are_made_once_the_site_is_quiet_and_only_this_versions_are_used(hand_in, monkeypatch):
    monkeypatch.setattr(fingerprints, "_newest_done", {})
    hand_in("Ana", (UNUSUAL, 1))
    hand_in("Ben", (UNUSUAL, 1))
    fingerprints.fingerprint_new_submissions()
    assert not Fingerprint.objects.exists()

    Work.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    fingerprints.fingerprint_new_submissions()
    assert Fingerprint.objects.count() == 2

    Fingerprint.objects.update(version=0, hashes="")
    assert len(listed()) == 1
