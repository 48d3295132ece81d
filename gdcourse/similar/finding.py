"""The most alike pairs among a section's submissions to one exercise."""

from typing import NamedTuple

from classroom.models import Assignment, Enrollment

from .fingerprints import ExercisePrograms
from .scoring import Pair, alike_pairs


class Found(NamedTuple):
    pairs: list[Pair]
    # Those who are in a pair, by id.
    students: dict[int, Enrollment]
    students_compared: int


def find_pairs(assignment: Assignment) -> Found:
    """Compares each student's latest submission and the one that counts."""
    submitted = ExercisePrograms(assignment)
    programs = submitted.all()
    pairs = alike_pairs(programs, submitted.starter)
    paired = {each.student for pair in pairs for each in (pair.one, pair.other)}
    students = assignment.section.enrollments.select_related("user").in_bulk(paired)
    return Found(pairs, students, len({each.student for each in programs}))
