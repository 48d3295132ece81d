"""Keeping each compared submission's features, and finding them ahead of time while the site is quiet."""

import sys
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import numpy as np
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from classroom.batches import in_batches
from classroom.catalog import activity_of
from classroom.courses import CourseError, read_text
from classroom.gradebook import students_of
from classroom.histories import history_graders, history_rows, joined
from classroom.models import Assignment, Work
from classroom.refusals import Refused
from exercises.models import Grading, Submission, stored_code

from . import features, pruning
from .models import Fingerprint
from .scoring import Program, program_of

AT_ONCE = 100
QUIET_FOR = timedelta(seconds=10)
# Another Python parses otherwise, and another release may describe otherwise.
METHOD = sys.version_info[:2], [Path(str(each.__file__)).read_bytes() for each in (features, pruning)]

# By an exercise's id, its newest work when this process last fingerprinted all of it.
_newest_done: dict[int, int] = {}


class ExercisePrograms:
    """Each student's latest submission to an exercise, and the one that counts."""

    def __init__(self, exercise: Assignment) -> None:
        self.starter = read_text(activity_of(exercise).path / "starter.py")
        self.asked_for, _ = features.starter_structure(self.starter)
        self.version = features.stable_hash((METHOD, sorted(self.asked_for)))
        students = list(students_of(exercise.section).values_list("pk", flat=True))
        grade = history_graders(students, [exercise])[exercise.pk]
        self.authors: dict[int, int] = {}
        for student, _, history, listed in history_rows(students, [exercise], joined("CAST(id AS TEXT)")):
            ids = listed.split(",")
            counted = grade(student, history).grade.work_id or len(ids)
            self.authors[int(ids[counted - 1])] = self.authors[int(ids[-1])] = student
        kept = Fingerprint.objects.filter(version=self.version, submission__work__assignment=exercise)
        self.hashes = dict(kept.values_list("pk", "hashes"))

    def missing(self) -> Iterator[Sequence[int]]:
        """Yields a few at a time of the submissions that have no fingerprint."""
        return in_batches(sorted(self.authors.keys() - self.hashes.keys()), AT_ONCE)

    def fingerprint(self, submissions: Sequence[int]) -> None:
        codes = Submission.objects.filter(pk__in=submissions).values_list("pk", stored_code())
        made = {pk: _packed(program_of(pk, self.authors[pk], code, self.asked_for)) for pk, code in codes}
        Fingerprint.objects.bulk_create(
            (Fingerprint(pk=pk, version=self.version, hashes=hashes) for pk, hashes in made.items()),
            update_conflicts=True,
            unique_fields=["submission"],
            update_fields=["version", "hashes"],
        )
        self.hashes |= made

    def all(self) -> list[Program]:
        for submissions in self.missing():
            self.fingerprint(submissions)
        return [_unpacked(pk, student, self.hashes[pk]) for pk, student in self.authors.items() if pk in self.hashes]


def _packed(program: Program) -> str:
    numbers = np.concatenate([[program.wording, len(program.structure)], program.structure, program.text], dtype="<i8")
    return b64encode(numbers.tobytes()).decode()


def _unpacked(pk: int, student: int, hashes: str) -> Program:
    numbers = np.frombuffer(b64decode(hashes), "<i8")
    text_starts = 2 + int(numbers[1])
    return Program(pk, student, numbers[2:text_starts], int(numbers[0]), numbers[text_starts:])


def fingerprint_new_submissions() -> None:
    """Does what the page would otherwise do when it is opened. It stops as soon as anybody hands in work."""
    if not _is_quiet():
        return
    newest = Work.objects.filter(assignment=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    exercises = Assignment.objects.filter(kind=Assignment.Kind.EXERCISE, section__archived_at=None, removed_at=None)
    for exercise in exercises.annotate(newest=Subquery(newest)).select_related("section"):
        if exercise.newest == _newest_done.get(exercise.pk):
            continue
        with suppress(Refused, CourseError):  # The exercise is broken, which its own pages say.
            programs = ExercisePrograms(exercise)
            for submissions in programs.missing():
                if not _is_quiet():
                    return
                programs.fingerprint(submissions)
        _newest_done[exercise.pk] = exercise.newest


def _is_quiet() -> bool:
    last = Work.objects.order_by("pk").values_list("created_at", flat=True).last()
    return bool(last and last < timezone.now() - QUIET_FOR) and not Grading.objects.unfinished().exists()
