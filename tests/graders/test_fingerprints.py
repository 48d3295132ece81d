"""After an upgrade, only gradings whose scoring changed are outdated."""

import shutil
import tomllib

import pytest

from graders import fingerprints
from graders.exercise import load_exercise
from graders.values import Values
from tests.graders.course import exercise
from tests.graders.homework import write_exercise

SAME_SCORES = tomllib.loads(fingerprints.SAME_SCORES.read_text())
GRADER = 'grader = Values(lambda rng: [Case("a", (1,))], example=(1,))\n'
# What release 0.1.0 stored for these.
RELEASED = {
    "batch-gd": "283d61a2ed7d95f692c201461d42669acc393b97b41b64a7913183a3ee97e873",
    "minibatch-gd": "79f90076a6005d537db2b0c1285627219d02e9331d4b25db45003df17112c870",
    "momentum": "6407b196c6bc8a6f2c0b9c0acdbd0c724b4285d5284c80f0660d9ef31b37e4e5",
    "parabola": "ec1bd744d88c30360e0953deb7112c51a9c01a6c4e1dde60199916802ce44603",
    "plateau-stop": "5431fd4e3abb7fe4a1bd93ebd90671384371b08918b5712e041d26d1759c0247",
    "scaled-gd": "9f9c267b0fc7ba6706fe19647cf3c54ca3c3d2c4c3730f7bdec38504ba7ed43c",
}
RELEASED_OWN = "cca2fabf09e61d9fb8ab078b2e95282d3a6de6825b89825db7533cddf5f8a644"


def test_an_authors_exercise_keeps_the_fingerprint_that_its_gradings_were_stored_with(tmp_path):
    write_exercise(tmp_path, "def f(x): return x\n", GRADER)
    (tmp_path / "grader.py").write_text(f"from graders.grader import Case\nfrom graders.values import Values\n{GRADER}")
    assert load_exercise(tmp_path).fingerprint == RELEASED_OWN


@pytest.mark.parametrize("name", SAME_SCORES)
def test_a_bundled_exercise_that_scores_as_before_keeps_its_fingerprint(name):
    now = exercise(name).fingerprint
    way_out = f'in same_scores.toml, set files = "{now}" for {name} if no score changed, and else remove it'
    assert now == SAME_SCORES[name]["fingerprint"], way_out


@pytest.mark.parametrize("name", RELEASED)
def test_a_bundled_exercise_whose_partial_credit_changed_shows_its_released_gradings_as_outdated(name):
    assert exercise(name).fingerprint != RELEASED[name]


def test_a_change_of_scoring_moves_the_fingerprint(tmp_path, monkeypatch):
    first = write_exercise(tmp_path / "first", "def f(x): return x\n", GRADER).fingerprint
    versions = {first}
    for name, owner, attribute in [("kind", Values, "scoring_version"), ("all", fingerprints, "SCORING_VERSION")]:
        monkeypatch.setattr(owner, attribute, 2)
        versions.add(load_exercise(shutil.copytree(tmp_path / "first", tmp_path / name)).fingerprint)
    assert len(versions) == 3
