"""How a grade is written, the same on every page. Each state has its own words or sign, and never only a colour."""

from django import template
from django.utils.safestring import SafeString, mark_safe

from classroom.gradebook import Cell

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
    return "" if value is None else f"{round(value, 2):.10g}"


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
        if state == "graded":
            look = "zero" if not points else "full" if points >= worth else "graded"
    return mark_safe(f'<span class="mark {look}">{text}</span>')
