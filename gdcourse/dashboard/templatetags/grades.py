"""How a grade is written, the same on every page. Each state has its own words or sign, and never only a colour."""

from html import escape

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from classroom.gradebook import Cell
from classroom.grades import rounded
from classroom.models import Assignment, Enrollment
from classroom.search import plain

from ..lookup import Person

register = template.Library()

WORDS = {
    "not-started": '<span aria-hidden="true">–</span><span class="visually-hidden">not started</span>',
    "waiting": "waiting",
    "held": "handed in",
    "excused": "excused",
    "missing": "0 <small>missing</small>",
}
NOTES = {"late": " <small>late</small>", "overridden": " <small>override</small>"}


@register.filter
def number(value: float | None) -> str:
    return "" if value is None else f"{rounded(value):.10g}"


@register.filter
def worth(assignment: Assignment) -> str:
    kind = "test" if assignment.is_test else assignment.kind
    if assignment.removed or assignment.optional:
        kind = "removed" if assignment.removed else "optional"
    return f"{kind} · {number(assignment.points)}" if assignment.points else kind


@register.filter
def mark(cell: Cell) -> SafeString:
    """Built here, from numbers and our own words alone, because a gradebook page shows about a thousand."""
    state, points, worth = cell.grade.state, cell.grade.points, cell.assignment.points
    look: str = state
    if state in WORDS:
        text = WORDS[state]
    elif not worth and not points and state != "overridden":
        look, text = ("full", "done") if cell.assignment.kind == "lesson" else ("graded", "tried")
    else:
        text = number(points) + NOTES.get(state, "")
        if cell.grade.awaits_marks:
            text += " <small>+ marks</small>"
        elif state == "graded":
            look = "zero" if not points else "full" if points >= worth else "graded"
    return mark_safe(f'<span class="mark {look}">{text}</span>')


@register.filter
def spellings(student: Enrollment) -> str:
    """What the page's script searches: the student as written, and as a plain keyboard would type them."""
    written = f"{student}\n{student.user.email or ''}\n{student.group}"
    return written if written.isascii() else f"{written}\n{plain(written)}"


@register.inclusion_tag("dashboard/sorter.html", takes_context=True)
def sorter(context: template.RequestContext, key: object, label: str, note: str = "") -> dict[str, object]:
    """A column's heading. The first click sorts words from A, and scores from the top."""
    key, sort = str(key), context["sort"]
    first, second = (key, f"-{key}") if key in ("name", "group") else (f"-{key}", key)
    query = context.request.GET.copy()
    query.pop("page", None)
    query["sort"] = second if sort == first else first
    order = {key: "ascending", f"-{key}": "descending"}.get(sort)
    return {"query": query.urlencode(), "order": order, "label": label, "note": note}


@register.simple_tag
def names(students: list[Person], assignment: Assignment) -> SafeString:
    """Links to each student's work on the assignment."""
    base = reverse("gradebook", args=[assignment.section.slug])
    links = "".join(f'<li><a href="{base}{each.pk}/{assignment.pk}/">{escape(str(each))}</a></li>' for each in students)
    return mark_safe(f'<ul class="names">{links}</ul>')
