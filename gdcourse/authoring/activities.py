"""What is wrong with an exercise or a cell. Lessons and quizzes have their checks beside their own code."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from classroom.courses import Course, CourseError, read_text, read_toml
from classroom.toml_tables import line_of
from gdcourse.folders import BUNDLED_COURSE
from gdcourse.lessons.checking import markdown_problems, text_problems
from graders.exercise import ExerciseError, course_packages, load_exercise
from graders.feedback.endings import explain_ending
from graders.proof import lesson_links
from graders.sandbox import Job, Sandbox, policy

from .layout import course_in


def prompt_problems(course: Course, folder: Path) -> Iterator[CourseError]:
    prompt = folder / "prompt.md"
    yield from markdown_problems(course, prompt)
    if not re.match(r"\s*# +\S", read_text(prompt)):
        yield CourseError(prompt, "a prompt starts with its title, such as `# The mean of each column`", 1)


def hint_problems(course: Course, folder: Path) -> Iterator[CourseError]:
    """A hint may also lead to a bundled lesson, as those of a copied exercise do."""
    try:
        links = lesson_links(load_exercise(folder))
    except ExerciseError:
        return  # The proof gives the cause.
    grader, bundled = folder / "grader.py", course_in(BUNDLED_COURSE)
    lines = read_text(grader).split("\n")
    for link in sorted(links):
        home = course if course.find("lesson", link.partition("#")[0]) else bundled
        line = next((number for number, text in enumerate(lines, 1) if link in text), None)
        for cause in text_problems(home, f"[hint](<lesson:{link}>)"):
            yield CourseError(grader, f"a mistake links to {link}, but {cause}", line)


def cell_problems(file: Path, sandbox: Sandbox) -> Iterator[CourseError]:
    job = Job(read_text(file), packages=course_packages(file.parent.parent))
    run = sandbox.run(job)
    if run.ending != "finished":
        yield CourseError(file, explain_ending(run, job.limits).title)
    elif raised := run.top_level:
        yield CourseError(file, f"{raised.kind}: {raised.message}", raised.line)


def package_problems(course: Path, sandbox: Sandbox) -> Iterator[CourseError]:
    """Imports each package that course.toml names, in the sandbox."""
    file, installed = course / "course.toml", course_packages(course)
    try:
        names = read_toml(file).get("packages")
    except CourseError:
        return  # The exercise is in no course, or the check of the layout gives the cause.
    for name in map(str, names) if isinstance(names, list) else ():
        if name in policy.OWN_PACKAGES:
            cause = f"{name} holds graders or solutions, so code may never import it; remove it from packages"
        elif name not in installed and name not in sys.stdlib_module_names:
            cause = f"{name} is not installed; install it beside gdcourse, and name it here as `import` does"
        else:
            job = Job(f"import {name}", packages=installed)
            run = sandbox.run(job)
            if run.ending == "finished" and not run.top_level:
                continue
            why = (
                f"{run.top_level.kind}: {run.top_level.message}"
                if run.top_level
                else explain_ending(run, job.limits).title
            )
            cause = f"{name} cannot work in the sandbox, so remove it from packages. Importing it gives: {why}"
        yield CourseError(file, cause, line_of(read_text(file), ["packages"]))
