from random import Random

import pytest

from gdcourse.similar.features import starter_structure, structure_of
from gdcourse.similar.scoring import alike_pairs, program_of
from tests.gdcourse.similar import disguises
from tests.gdcourse.similar.classes import STARTER, UNUSUAL, honest


def pairs_among(*codes, classmates=40, starter=STARTER):
    """The given programs are students 0, 1 and so on."""
    rng = Random(0)
    everybody = [*codes, *(honest(rng) for _ in range(classmates))]
    asked_for, _ = starter_structure(starter)
    pairs = alike_pairs([program_of(number, number, code, asked_for) for number, code in enumerate(everybody)], starter)
    return {(pair.one.student, pair.other.student): pair.score for pair in pairs}


@pytest.mark.parametrize(
    "disguise", ["renamed", "commented", "reordered", "padded", "respelled", "extracted", "in_every_way"]
)
def test_a_disguised_copy_comes_first(disguise):
    for seed in range(3):
        pairs = pairs_among(UNUSUAL, getattr(disguises, disguise)(UNUSUAL, Random(seed)))
        assert next(iter(pairs)) == (0, 1) and pairs[0, 1] > 0.9


def test_a_copy_with_a_line_rewritten_and_code_added_is_still_listed():
    edited = UNUSUAL.replace("sum(s * s for s in slopes) ** 0.5", "np.hypot.reduce(slopes)")
    edited = edited.replace("    taken = 0\n", "    taken = 0\n    assert X.ndim == 2 and eta > 0\n")
    assert (0, 1) in pairs_among(UNUSUAL, disguises.renamed(edited, Random(0)))


def test_each_pair_in_a_ring_of_copies_is_listed():
    ring = [disguises.in_every_way(UNUSUAL, Random(seed)) for seed in range(5)]
    assert {pair for pair in pairs_among(*ring) if pair[1] < 5} == {(a, b) for b in range(5) for a in range(b)}


@pytest.mark.parametrize("students", [30, 300])
def test_an_honest_class_gets_a_short_list(students):
    assert len(pairs_among(classmates=students)) <= max(2, students / 30)


def test_what_the_whole_class_wrote_is_no_copy_but_one_file_with_its_comments_is():
    annotated = disguises.commented(UNUSUAL, Random(0))
    assert list(pairs_among(annotated, annotated, *[UNUSUAL] * 20, classmates=0)) == [(0, 1)]


def test_a_usual_solution_in_an_unusual_wording_is_found_when_only_renamed_and_commented():
    rng = Random(5)
    usual = honest(rng)
    original = disguises.padded(usual, rng)
    copy = disguises.commented(disguises.renamed(original, rng), rng)
    pairs = pairs_among(original, copy, *[disguises.renamed(usual, rng) for _ in range(4)])
    assert pairs[0, 1] > max(pairs.get((0, 2), 0), pairs.get((2, 3), 0))


def test_the_starter_never_counts_even_in_a_class_of_two():
    starter = UNUSUAL.rpartition("    return")[0] + "    raise NotImplementedError\n"
    finished = starter.replace("raise NotImplementedError", "return visited, taken")
    assert not pairs_among(starter, starter, classmates=0, starter=starter)
    assert not pairs_among(
        finished, finished.replace("visited, taken", "taken, visited"), classmates=0, starter=starter
    )
    assert pairs_among(finished, finished, classmates=0)


def test_the_starters_variables_count_for_nothing_once_students_use_them_again():
    starter = "def f(a):\n b = sorted(a)\n c = len(b) // 2\n d = max(b[:c])\n"
    students = f"{starter} return d + d + c\n"
    own = structure_of(students, {"f"}).features.keys() - starter_structure(starter)[1]
    assert {lines.start for each in own for lines in structure_of(students, {"f"}).features[each]} == {5}


def test_one_file_that_python_cannot_read_is_found_by_its_text():
    assert (0, 1) in pairs_among(UNUSUAL + "def (", UNUSUAL + "def (")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "import numpy as np\ndef f(a): return np.linalg.norm(a)",
            "from numpy.linalg import norm as n\ndef f(b): return n(b)",
        ),
        (
            "class A:\n def m(self): self.w = 1; return self.m(self.w)",
            "class A:\n def k(me): me.v = 1; return me.k(me.v)",
        ),
        ("def g(a): return a\ndef f(x): return g(a=x)", "def f(y: int) -> int: return h(b=y)\ndef h(b): return b"),
        ("def f(a): return {k: v if v else 0 for k, v in a}", "def f(z): return {p: q if q else 0 for p, q in z}"),
        ("def f(a):\n match a:\n  case [x]: return x", "def f(b):\n match b:\n  case [y]: return y"),
    ],
)
def test_no_name_that_a_student_chose_is_part_of_the_structure(one, other):
    assert structure_of(one, set()).features.keys() == structure_of(other, set()).features.keys() != set()


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "1 + " * 2500 + "1\nf(x)",
        "f(" + "[" * 190 + "]" * 190 + ")",
        "f(a" + ".b" * 2500 + ")",
        "f(" + "lambda: " * 500 + "1)",
        "if a: f()\n" + "elif a: f()\n" * 900,
        "".join(" " * depth + "def f():\n" for depth in range(98)) + " " * 98 + "return 1",
        "(" * 5000,
        "f(0x" + "f" * 9000 + ", '\\ud800')\x0c\r",
        "",
    ],
    ids=range(9),
)
def test_deep_or_odd_code_does_not_stop_the_comparison(code):
    assert (2, 3) in pairs_among(code, code, UNUSUAL, UNUSUAL, classmates=3)
