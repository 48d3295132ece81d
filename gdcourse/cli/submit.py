"""`gdcourse submit`: a client for any operating system, which loads neither Django nor NumPy."""

import os
import secrets
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from graders.report import Finding, Report
from graders.source import NOTEBOOK_BYTES, Rejected, read_source

from ._client import Client, Failure
from ._terminal import exit_code, show

SAY_WAITING_AFTER = 3
GIVE_UP_AFTER = 600


@click.command()
@click.argument("section")
@click.argument("exercise")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
def command(section: str, exercise: str, file: str, as_json: bool) -> None:
    """Submit a .py or .ipynb file, and print its report.

    It goes to the site at GDCOURSE_URL, as the owner of GDCOURSE_TOKEN. Exits 0 when it passes, 1 when it does not,
    and 2 when there is no report.
    """
    client = Client(os.environ.get("GDCOURSE_URL", ""), os.environ.get("GDCOURSE_TOKEN", ""))
    try:
        with Path(file).open("rb") as opened:
            code = read_source(opened.read(NOTEBOOK_BYTES + 1), file)
    except OSError as error:
        raise Failure(f"{file}: {error.strerror}") from error
    except Rejected as refusal:
        finding = Finding("This was not submitted", str(refusal))
        report = Report("rejected", 0.0, {}, [finding], uses_attempt=False).as_json()
    else:
        section, exercise = (quote(os.fsencode(name), safe="") for name in (section, exercise))
        route = f"sections/{section}/exercises/{exercise}/submissions"
        start = time.monotonic()
        submission = client.call(route, {"code": code}, idempotency_key=secrets.token_hex(16))
        try:
            report = _report_of(submission, client, start)
        except Failure as failure:
            page = f"{client.url}/sections/{section}/submissions/{submission['id']}/"
            raise Failure(f"{failure.message}\nYour submission is saved, with its time: {page}") from failure
    show(file, report, as_json)
    raise SystemExit(exit_code([report]))


def _report_of(submission: dict[str, Any], client: Client, start: float) -> dict[str, Any]:
    has_said = False
    while submission["status"] in ("queued", "running"):
        waited = time.monotonic() - start
        if waited > GIVE_UP_AFTER:
            raise Failure(f"There is no report after {GIVE_UP_AFTER // 60} minutes.")
        if waited > SAY_WAITING_AFTER and not has_said:
            click.echo("Submitted. Waiting for the report; stopping now loses nothing.", err=True)
            has_said = True
        # The longer it has taken, the longer the queue, and asking often would only slow that down.
        time.sleep(max(min(waited, 5), min(waited / 2, 120)))
        submission = client.call(f"submissions/{submission['id']}")
    if not submission["report"]:
        raise Failure("The grader failed. That is the site's fault and not your code's, and it used no attempt.")
    return submission["report"] | {"id": submission["id"]}
