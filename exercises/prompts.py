"""An assignment's exercise and prompt, from its course's folder."""

from functools import lru_cache

from django.urls import reverse
from django.utils.safestring import SafeString

from classroom.catalog import activity_of
from classroom.courses import read_text
from classroom.markdown import render
from classroom.models import Assignment
from graders.exercise import Exercise, load_exercise


def exercise_of(assignment: Assignment) -> Exercise:
    return load_exercise(activity_of(assignment).path)


def prompt_of(assignment: Assignment) -> str:
    return read_text(activity_of(assignment).path / "prompt.md")


def prompt_html(assignment: Assignment) -> SafeString:
    return _rendered(prompt_of(assignment), assignment.section.slug)


@lru_cache(maxsize=256)
def _rendered(prompt: str, section: str) -> SafeString:
    # The page shows the title.
    body = prompt.lstrip().partition("\n")[2] if prompt.lstrip().startswith("# ") else prompt
    return render(body, lambda lesson: reverse("lesson", args=[section, lesson]))
