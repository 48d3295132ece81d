import os
from pathlib import Path
from shlex import quote

import click

from classroom.courses import CourseError


@click.command()
@click.argument("kind", type=click.Choice(["course", "exercise"]))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--from", "original", metavar="NAME", help="Copy this bundled course or exercise.")
def command(kind: str, folder: Path, original: str | None) -> None:
    """Start a course or an exercise in FOLDER.

    \b
    gdcourse new course statistics
    gdcourse new course my-descent --from gradient-descent
    gdcourse new exercise statistics/exercises/variance
    gdcourse new exercise statistics/exercises/descent --from batch-gd
    """
    from gdcourse.authoring.starting import start_course, start_exercise

    start = start_course if kind == "course" else start_exercise
    try:
        folder = start(folder.expanduser().resolve(), original)
    except (CourseError, OSError) as error:
        raise click.ClickException(str(error)) from error
    shown = quote(os.path.relpath(folder) if folder.is_relative_to(Path.cwd()) else str(folder))
    if kind == "course":
        steps = [
            "Edit course.toml, and the files in lessons/, quizzes/ and exercises/.",
            f"Check it:  gdcourse check {shown}",
            f"Serve it:  GDCOURSE_COURSES={quote(str(folder))} gdcourse serve",
            "It then replaces the bundled course, in the sections that you already have too."
            if folder.name == original
            else "Create a section, and choose this course for it.",
        ]
    else:
        steps = [
            "Edit prompt.md, starter.py, solution.py and grader.py.",
            f"Check it:  gdcourse check {shown}",
            f"See a report:  gdcourse grade {shown} {shown}/starter.py",
            f"Place it in a lesson of its course with the line:  ::exercise {folder.name}",
        ]
    click.echo(f"Created {shown}. Next:\n")
    for number, step in enumerate(steps, 1):
        click.echo(f"  {number}. {step}")
    if original:
        click.echo("\nThe bundled solutions and answers are public. Change the tasks before much credit rests on them.")
