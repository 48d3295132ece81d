from dataclasses import fields

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from classroom.access import in_section
from classroom.catalog import assignments_of
from classroom.gradebook import Row, grade_rows
from classroom.models import Enrollment, Role
from exercises.regrade import outdated

from ..listing import STATES, Filters, listed
from ..lookup import members_of, people_by_name
from ..templatetags.grades import mark

PER_PAGE = 50
OLDER = '<span class="older" role="img" aria-label="graded by an earlier version">↻</span>'


@in_section(Role.ASSISTANT)
def gradebook(request: HttpRequest, me: Enrollment) -> HttpResponse:
    section, assignments = me.section, assignments_of(me.section)
    filters = Filters(*(request.GET.get(field.name, "")[:200] for field in fields(Filters)))
    students = people_by_name(members_of(section).filter(role=Role.STUDENT))
    found = listed(students, assignments, filters)
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    shown = members_of(section).in_bulk([each.pk for each in page])
    rows = grade_rows([me, *(shown[each.pk] for each in page if each.pk in shown)], assignments)
    counted = [cell.grade.work_id for row in rows for cell in row.cells if cell.grade.work_id]
    older = set(outdated(assignments).filter(submission__in=counted).values_list("submission", flat=True))
    base = reverse("gradebook", args=[section.slug])
    context = {
        "section": section,
        "filters": filters,
        "sort": filters.sort or "name",
        "assignments": assignments,
        "groups": sorted({each.group for each in students} - {""}),
        "states": {name: label for name, (label, _) in STATES.items()} | {"dropped": "Dropped students"},
        "has_students": bool(students),
        "has_rubric": any(each.rubric_points for each in assignments),
        "has_older": bool(older),
        "page": page,
        "rows": [(row, _cells(row, base, older)) for row in rows],
    }
    if filters.narrows:
        context["addresses"] = [each.email for each in found if each.email]
        context["without_address"] = [each for each in found if not each.email]
    return render(request, "dashboard/gradebook.html", context)


def _cells(row: Row, base: str, older: set[int]) -> SafeString:
    """A template would spend longer on a thousand cells than all the rest takes. Nobody's text is in here."""
    return mark_safe(
        "".join(
            f'<td><a href="{base}{row.enrollment.pk}/{cell.assignment.pk}/">{mark(cell)}'
            f"{OLDER if cell.grade.work_id in older else ''}</a></td>"
            for cell in row.cells
        )
    )
