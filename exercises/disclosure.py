"""What a reader may see of a grading. Pages, the API and downloads all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from classroom.gradebook import Cell
from classroom.models import Assignment, Enrollment
from classroom.open_tests import open_test, open_test_elsewhere
from classroom.terms import has_closed_for_everyone, holds_marks

from .models import Grading

RAN_TO_THE_END = ("passed", "failed")
LOCATION_FOR_STUDENTS = ("lines", "what", "observed")


@dataclass(frozen=True)
class Disclosure:
    """Reads the grading's report only when that is asked for, so a list need not load it."""

    grading: Grading
    for_staff: bool
    # The result stays back, as `holds_results` says.
    held: bool

    @property
    def outcome(self) -> str | None:
        return None if self.held else self.grading.outcome or None

    @property
    def score(self) -> float | None:
        return None if self.held else self.grading.submission.work.score

    @property
    def report(self) -> dict[str, Any] | None:
        return None if self.held else self.grading.report

    @property
    def ran(self) -> bool | None:
        """Whether the code gave an answer for every case, or None until it is graded."""
        if not self.grading.outcome:
            return None
        # The report's own outcome may be that of its first wrong part, which would tell that earlier parts are right.
        outcomes = [part["outcome"] for part in self.grading.parts or []] or [self.grading.outcome]
        return all(outcome in RAN_TO_THE_END for outcome in outcomes)

    @property
    def location(self) -> dict[str, Any] | None:
        if not (self._shows_location and (location := self.grading.location)):
            return None
        return location if self.for_staff else {key: location[key] for key in LOCATION_FOR_STUDENTS if key in location}

    @property
    def is_locating(self) -> bool:
        return self._shows_location and self.grading.location_status == Grading.LocationStatus.PENDING

    @property
    def _shows_location(self) -> bool:
        return self.for_staff or (not self.held and self.grading.submission.work.assignment.shows_location)


def disclose(grading: Grading, for_staff: bool, cell: Cell | None = None) -> Disclosure:
    """`cell` is the author's `own_cell`, if the caller has it. It knows already whether the result is held."""
    return Disclosure(grading, for_staff, not for_staff and (cell.held if cell else _is_held(grading)))


def disclose_all(gradings: Iterable[Grading], for_staff: bool) -> list[Disclosure]:
    """Asks the database once for each student and assignment, however many of the gradings are theirs."""
    held: dict[tuple[int, int, bool], bool] = {}
    disclosures = []
    for grading in gradings:
        work = grading.submission.work
        if (key := (work.enrollment_id, work.assignment_id, bool(grading.finished_at))) not in held:
            held[key] = disclose(grading, for_staff).held
        disclosures.append(Disclosure(grading, for_staff, held[key]))
    return disclosures


def holds_results(student: Enrollment, assignment: Assignment) -> bool:
    """Whether the activity is an open test for this student, here or in another of their sections."""
    return holds_marks(assignment, timezone.now()) or bool(open_test_elsewhere(student, assignment))


def shows_solution(assignment: Assignment) -> bool:
    """Not while any section has the exercise as an open test, since a solution travels."""
    section = assignment.section
    if not (section.shows_solutions and has_closed_for_everyone(assignment, timezone.now())):
        return False
    return not open_test(section.course, assignment.kind, assignment.name, published=True)


def _is_held(grading: Grading) -> bool:
    work = grading.submission.work
    # Until there is a result to hold back, other sections need not be searched.
    if grading.finished_at:
        return holds_results(work.enrollment, work.assignment)
    return holds_marks(work.assignment, timezone.now())
