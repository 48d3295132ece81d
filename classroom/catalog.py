"""The site's courses, and each section's assignments kept in step with them."""

import logging
import time
from collections import Counter
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from .courses import Activity, Course, CourseError, last_changes, load_course
from .models import Adjustment, Assignment, Enrollment, Role, Section, Work
from .refusals import NotFound

log = logging.getLogger(__name__)

REREAD_SECONDS = 2
DEFAULT_POINTS = {"lesson": 0, "quiz": 4, "exercise": 10}
# An activity that is back sooner was only being edited or moved.
LONG_ABSENCE = timedelta(hours=1)

_last_good: dict[Path, Course] = {}
# By section, the course as it was when the section last followed it.
_followed: dict[int, Course | None] = {}


def courses() -> dict[str, Course]:
    """Returns the site's courses by name. Edits on disk show within seconds.

    A course whose `course.toml` breaks stays as it was.
    """
    return _read(tuple(settings.COURSE_FOLDERS), int(time.monotonic() / REREAD_SECONDS))


@lru_cache(maxsize=1)
def _read(folders: tuple[Path, ...], _period: int) -> dict[str, Course]:
    for folder in folders:
        try:
            _last_good[folder] = _load(folder, last_changes(folder))
        except CourseError as error:
            log.error("%s", error)
    return {course.name: course for folder in folders if (course := _last_good.get(folder))}


@lru_cache(maxsize=64)
def _load(folder: Path, _last_changes: tuple) -> Course:
    return load_course(folder)


def activity_of(assignment: Assignment) -> Activity:
    return activity_named(assignment.section.course, assignment.kind, assignment.name)


def activity_named(course: str, kind: str, name: str) -> Activity:
    found = courses().get(course)
    if activity := found and found.find(kind, name):
        return activity
    raise NotFound("This is no longer in the course.")


def assignments_of(section: Section, *, with_unpublished: bool = False) -> list[Assignment]:
    """Returns the section's assignments in reading order. Removed ones come last, if a student has a grade there."""
    assignments = [each for each in section.assignments.all() if each.published or with_unpublished]
    if any(each.removed for each in assignments):
        hidden = set(_removed_without_grades(section).values_list("pk", flat=True))
        assignments = [each for each in assignments if each.pk not in hidden]
    return assignments


def _removed_without_grades(section: Section) -> QuerySet[Assignment]:
    of_students = {"assignment": OuterRef("pk"), "enrollment__role": Role.STUDENT}
    return section.assignments.filter(
        ~Exists(Work.objects.filter(**of_students)),
        ~Exists(Adjustment.objects.filter(**of_students).exclude(override_points=None)),
        removed_at__isnull=False,
    )


def assignments_for(reader: Enrollment) -> list[Assignment]:
    """Those that the reader may see: staff also get the unpublished ones."""
    return assignments_of(reader.section, with_unpublished=reader.is_staff)


def course_for(course: Course, reader: Enrollment | None) -> Course:
    """The course without the activities that are kept from the reader.

    Outside a section, those are the ones that any running section has not published, since its students need only
    sign out to read the public pages.
    """
    if reader:
        return course.with_only({(each.kind, each.name) for each in assignments_for(reader)})
    running = Section.objects.filter(course=course.name, archived_at=None, is_demo=False)
    published = Assignment.objects.filter(section__in=running, published=True).order_by()
    counts, sections = Counter(published.values_list("kind", "name")), running.count()
    return course.with_only({key for each in course.activities if counts[key := (each.kind, each.name)] == sections})


def assignment_in(section: Section, kind: str, name: str, *, with_unpublished: bool = False) -> Assignment:
    found = Assignment.objects.filter(section=section.pk, kind=kind, name=name).order_by()
    if not found or not (found[0].published or with_unpublished):
        raise NotFound(f"This section has no such {kind}.")
    found[0].section = section
    return found[0]


def assignment_for(reader: Enrollment, kind: str, name: str) -> Assignment:
    """Staff also find an unpublished one, to preview it."""
    return assignment_in(reader.section, kind, name, with_unpublished=reader.is_staff)


def follow_courses() -> None:
    """Brings every running section up to date with its course. It is cheap while no course changes."""
    current = courses()
    for section in Section.objects.filter(archived_at=None):
        if (course := current.get(section.course)) != _followed.get(section.pk):
            follow_course(section)
            _followed[section.pk] = course


@transaction.atomic
def follow_course(section: Section) -> None:
    """Brings the section's assignments up to date with its course's folder, and leaves their rules alone.

    Its first assignments are published. Those that come later, or come back into the totals, wait for an instructor.
    """
    if section.archived_at or not (course := courses().get(section.course)):
        return
    _removed_without_grades(section).filter(removed_at__lt=timezone.now() - LONG_ABSENCE).update(published=False)
    assignments = list(section.assignments.all())
    left = {(each.kind, each.name): each for each in assignments}
    new, changed = [], []
    for position, activity in enumerate(course.activities):
        facts = {"name": activity.name, "title": activity.title, "position": position, "removed_at": None}
        names = [activity.name, *(old for old, name in course.renamed.items() if name == activity.name)]
        row = _take_row(left, [(activity.kind, name) for name in names])
        if row is None:
            rules = {
                "points": DEFAULT_POINTS[activity.kind],
                "optional": activity.optional,
                "published": not assignments,
            }
            new.append(Assignment(section=section, kind=activity.kind, **facts, **rules))
        elif any(getattr(row, field) != value for field, value in facts.items()):
            changed.append((row.pk, facts))
    gone: dict[str, object] = {"removed_at": timezone.now()}
    changed += [(row.pk, gone) for row in left.values() if not row.removed]
    for pk, facts in changed:
        Assignment.objects.filter(pk=pk).update(**facts)
    Assignment.objects.bulk_create(new, ignore_conflicts=True)


def _take_row(rows: dict[tuple[str, str], Assignment], keys: list[tuple[str, str]]) -> Assignment | None:
    """Removes and returns an activity's row. `keys` are its present name, and then its earlier ones."""
    present = [key for key in keys if key in rows]
    # A folder that is renamed before course.toml says so looks new for a moment, and gets an empty row.
    if len(present) > 1 and not (newest := rows[present[0]]).published and not newest.work.exists():
        rows.pop(present.pop(0)).delete()
    return rows.pop(present[0]) if present else None
