"""Of a release's gradings, only those that could score otherwise now are shown as outdated."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from exercises.models import Grading
from exercises.queue import drain
from exercises.regrade import outdated
from exercises.submitting import submit
from tests.graders.course import exercise
from tests.samples import HALF_GRADIENT, RIGHT, UNPARSABLE

migration = import_module("exercises.migrations.0009_unchanged_scores_stay_current")
UNNAMED = RIGHT + "\ngradient_descent = lambda *given, right=gradient_descent: right(1.3 * given[0], *given[1:])\n"


def test_passes_and_named_mistakes_stay_current(student, batch_gd):
    codes = [RIGHT, HALF_GRADIENT, f"{HALF_GRADIENT}\nrounds = True\n", UNNAMED, UNPARSABLE]
    _, _, rounded, unnamed, raises = [submit(student, batch_gd, code).submission_id for code in codes]
    drain()
    Grading.objects.filter(submission=rounded).update(mistakes="half-gradient low-precision")
    Grading.objects.update(exercise_hash=migration.FINGERPRINTS["batch-gd"][0])

    migration.keep_unchanged_scores_current(apps, SimpleNamespace(connection=connection))

    assert {each.submission_id for each in outdated([batch_gd])} == {rounded, unnamed, raises}


def test_they_get_todays_fingerprints():
    """After an edit that changes no score, give the exercise this fingerprint in same_scores.toml."""
    assert all(exercise(name).fingerprint == after for name, (_, after) in migration.FINGERPRINTS.items())
