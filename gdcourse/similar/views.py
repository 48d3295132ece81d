from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from classroom.access import in_section
from classroom.models import Assignment, Enrollment, Role, Work
from exercises.listings import Mark, numbered_lines

from .finding import find_pairs
from .scoring import Pair

PAIRS_ON_A_PAGE = 20


@in_section(Role.ASSISTANT)
@require_safe
def similar(request: HttpRequest, me: Enrollment, assignment: int) -> HttpResponse:
    exercise = get_object_or_404(me.section.assignments, pk=assignment, kind=Assignment.Kind.EXERCISE)
    found = find_pairs(exercise)
    page = Paginator(found.pairs, PAIRS_ON_A_PAGE).get_page(request.GET.get("page"))
    shown = [each.id for pair in page for each in (pair.one, pair.other)]
    work = Work.objects.select_related("submission__first_copy").in_bulk(shown)
    context = {
        "section": me.section,
        "assignment": exercise,
        "compared": found.students_compared,
        "page": page,
        "pairs": [{"score": pair.score, "sides": _sides(pair, found.students, work)} for pair in page],
    }
    return render(request, "similar/pairs.html", context)


def _sides(pair: Pair, students: dict[int, Enrollment], work: dict[int, Work]) -> list[dict[str, Any]]:
    """Returns the earlier submission first."""
    both = sorted([work[pair.one.id], work[pair.other.id]], key=lambda each: each.pk)
    shared = pair.comparison.shared_lines(*(each.submission.code for each in both))
    return [
        {
            "student": students[each.enrollment_id],
            "work": each,
            "lines": numbered_lines(each.submission.code, [Mark(kind="cause", lines=lines, text="")]),
        }
        for each, lines in zip(both, shared, strict=True)
    ]
