"""`make bench`: every speed and memory target, as ratios to C from the same run."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the gdcourse command does.

import click
import psutil

from . import grading, peers
from .figures import Figure
from .site import Site, running_site
from .staff import commands, staff_pages
from .students import Class
from .unit import measure_c

# Celery workers, and students.
SITES = {"sqlite": (0, 1000), "celery": (1, 1000), "sqlite-large": (0, 10_000), "celery-large": (1, 10_000)}
PARTS = ["grading", "peers", *SITES]


def memory(site: Site) -> str:
    size = 0
    for process in site.processes():
        with suppress(psutil.Error):
            size += process.memory_full_info().pss
    return f"{size / 1e6:.0f} MB"


def time_site(celery_workers: int, students: int) -> None:
    with running_site(celery_workers) as site:
        members, is_large = Class(site, students), students > 1000
        for figures in (members.submitting, members.submitting_beside_endless_loops, members.reading):
            if not is_large:  # None of these depends on the class's size.
                show(figures)
        show(members.burst)
        click.echo(f"  Memory (PSS, target 600 MB): {memory(site)}")
        if not (is_large or celery_workers):
            members.submit_many(10_000)
            click.echo(f"  Memory after 10,000 more submissions: {memory(site)}")
        pages, token = site.inside("big_class", students)
        show(partial(staff_pages, site, students, pages, token))
        show(partial(commands, site, students))


def show(figures: Callable[[float], Iterator[Figure]]) -> None:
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
        elif part == "peers":
            peers.main()
        else:
            time_site(*SITES[part])


if __name__ == "__main__":
    main()
