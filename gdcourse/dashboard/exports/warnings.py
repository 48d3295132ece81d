"""What staff should know before they use an export."""

from collections import Counter

from django.utils import timezone

from classroom.gradebook import grade_rows, students_of
from classroom.histories import class_cells
from classroom.models import Adjustment, Enrollment, Section
from classroom.terms import holds_marks
from gdcourse.lti.known import platform_addresses

from ..lookup import by_name
from .layouts import address_for_moodle, columns_of


def score_warnings(section: Section) -> list[str]:
    """Returns a sentence for each kind of score that is not final, or is left out."""
    columns, now = columns_of(section), timezone.now()
    by_hand = [each for each in columns if each.rubric_points]
    released = [each for each in by_hand if each.marks_released_at]
    rows = class_cells(list(students_of(section).values_list("pk", flat=True)), released).values()
    unmarked = Counter(cell.assignment for cells in rows for cell in cells if cell.grade.awaits_marks)
    return _sentences(
        {
            "Marks by hand are left out until they are released": [
                each.title for each in by_hand if not each.marks_released_at
            ],
            "Some work is not marked yet, so it has only its automatic points": [
                f"{each.title} ({count})" for each, count in unmarked.items()
            ],
            "These tests are still open for somebody, so the files for Canvas and Moodle leave their marks empty": [
                each.title for each in columns if holds_marks(each, now)
            ],
        }
    )


def moodle_warnings(section: Section) -> list[str]:
    """Returns a sentence, with names, for each thing that the file leaves out or that Moodle may refuse it for."""
    known, students = platform_addresses(section), by_name(students_of(section))
    addresses = {each: address for each in students if (address := address_for_moodle(each, known))}
    if known:
        doubt = "The platform's class has never listed"
        doubtful = [each for each in addresses if each.user_id not in known]
    else:
        doubt = "These are at another domain than most of the class"
        domains = {each: address.rpartition("@")[2] for each, address in addresses.items()}
        usual = {domain for domain, count in Counter(domains.values()).items() if count > len(domains) / 2}
        doubtful = [each for each, domain in domains.items() if usual and domain not in usual]
    warnings = {
        "Moodle finds students by address, so these are left out": [
            str(each) for each in students if each not in addresses
        ],
        f"Moodle refuses the whole file for one address that it does not know. {doubt}": [
            f"{each} ({addresses[each]})" for each in doubtful
        ],
        "Moodle refuses the whole file for one score above its item's maximum, unless “Unlimited grades” is on": (
            _above_maximum(section, list(addresses))
        ),
    }
    return _sentences(warnings)


def _above_maximum(section: Section, students: list[Enrollment]) -> list[str]:
    """Only an override can give more than an activity is worth, so nobody else is graded here."""
    overrides = Adjustment.objects.filter(assignment__section=section).exclude(override_points=None)
    overridden = set(overrides.values_list("enrollment", flat=True))
    return [
        f"{row.enrollment} ({points:g} of {cell.assignment.points:g} in {cell.assignment})"
        for row in grade_rows(
            [each for each in students if each.pk in overridden], columns_of(section), for_students=True
        )
        for cell in row.cells
        if (points := cell.grade.points or 0) > cell.assignment.points
    ]


def _sentences(names_by_warning: dict[str, list[str]]) -> list[str]:
    return [f"{warning}: {', '.join(names)}." for warning, names in names_by_warning.items() if names]
