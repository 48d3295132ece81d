"""`make bench`: every speed and memory target, as ratios to C from the same run."""

import os
from collections.abc import Callable, Iterator
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the gdcourse command does.

import click

from . import grading, homework, peers
from .busy_cores import grading_on_every_core
from .commands import commands
from .deadline import burst
from .figures import Figure
from .memory import memory, over_many_submissions
from .site import running_site
from .staff import USUAL, Staff
from .students import Class
from .unit import measure_c

# Celery workers, and students.
SITES = {"sqlite": (0, 1000), "celery": (1, 1000), "sqlite-large": (0, 10_000), "celery-large": (1, 10_000)}
# `locating`, `deadline` and `staff` are quick runs of rows that a site's part has too.
PARTS = ["grading", "busy", "peers", "locating", "deadline", "memory", "homework", "staff", *SITES]


def time_site(celery_workers: int, students: int) -> None:
    with running_site(celery_workers) as site:
        members = Class(site, students)
        submitting = members.submitting, members.locating, members.submitting_beside_endless_loops
        for figures in (*submitting, members.reading, members.working):
            show(figures)
        show(partial(burst, members))
        click.echo(f"  Memory (PSS, target 600 MB): {memory(site)}")
        staff = Staff(site, students)
        for figures in (staff.reading, staff.marking, partial(commands, site, students), staff.changing):
            show(figures)


def show(figures: Callable[[float], Iterator[Figure | str]]) -> None:
    """C is measured afresh for each group, since a shared machine's speed drifts."""
    c = measure_c()
    click.echo(f" C = {c * 1e3:.0f} ms")
    for figure in figures(c):
        click.echo(figure)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        click.secho(f"\n{part}", bold=True)
        if part == "grading":
            grading.main([])
        elif part == "busy":
            for line in grading_on_every_core():
                click.echo(line)
        elif part == "memory":
            with running_site() as site:
                for line in over_many_submissions(Class(site, USUAL)):
                    click.echo(line)
        elif part == "homework":
            with running_site() as site:
                members = Class(site, USUAL)
                for figures in (homework.submitting_parts, homework.grading_parts, homework.reading_lesson):
                    show(partial(figures, members))
        elif part == "staff":
            with running_site() as site:
                staff = Staff(site, USUAL)
                for staff_figures in (staff.reading, staff.marking, staff.changing):
                    show(staff_figures)
        elif part == "peers":
            peers.main()
        elif part == "locating":
            with running_site() as site:
                show(Class(site, USUAL).locating)
        elif part == "deadline":
            for celery_workers in (0, 1):
                with running_site(celery_workers) as site:
                    show(partial(burst, Class(site, 300)))
        else:
            time_site(*SITES[part])


if __name__ == "__main__":
    main()
