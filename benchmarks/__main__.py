"""`make bench`: every speed and memory target, as ratios to C from the same run."""

import os
from contextlib import suppress

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the gdcourse command does.

import click
import psutil

from . import grading, peers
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
        c = measure_c()
        click.echo(f"  C = {c * 1e3:.0f} ms")
        members = Class(site, students, c)
        for figures in (members.submitting, members.submitting_beside_endless_loops, members.reading, members.burst):
            for figure in figures():
                click.echo(figure)
        if students == 1000:
            before = memory(site)
            members.submit_many(10_000)
            click.echo(f"  Memory (PSS, target 600 MB): {before}, and {memory(site)} after 10,000 more submissions")
        for staff_figures in (staff_pages, commands):
            for figure in staff_figures(site, students, c):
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
