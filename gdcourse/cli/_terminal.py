"""A report, as `Report.as_json` gives it, for a terminal or a script."""

import json
import re
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

import click

from graders.report import percent

# What code prints could otherwise move the cursor, retitle the window or reverse the text.
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
OUTPUT_LINES = 20


def show(file: str, report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"file": file} | report))
        return
    # Windows writes to a file or pipe in an encoding that has no θ.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    verdict = f"{report['outcome']}, {percent(report['score'])}%"
    verdict = click.style(verdict, fg="green" if report["outcome"] == "passed" else "red", bold=True)
    click.echo(f"{harmless(file)}: {verdict}")
    criteria = ", ".join(f"{name} {'right' if held else 'wrong'}" for name, held in report["criteria"].items())
    parts = [criteria if report["outcome"] == "failed" else "", report["feedback"], _printed(report["output"])]
    click.echo(textwrap.indent(harmless("\n\n".join(filter(None, parts))), "  ") + "\n")


def exit_code(reports: Iterable[dict[str, Any]]) -> int:
    return int(any(report["outcome"] != "passed" for report in reports))


def harmless(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _printed(output: str) -> str:
    lines = output.splitlines()
    shown = [f"| {line[:500]}" for line in lines[:OUTPUT_LINES]]
    if len(lines) > OUTPUT_LINES:
        shown.append(f"({len(lines) - OUTPUT_LINES} more lines, which --json shows)")
    return "\n".join(["Your code printed:", *shown]) if lines else ""
