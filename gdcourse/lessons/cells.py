"""Running a lesson's cells in the sandbox, and keeping what the unedited ones print."""

from base64 import b64encode
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from classroom.work import Refused
from exercises.running import run_now
from graders.sandbox import Job, Limits, Run
from graders.source import Rejected, check_source

ENDINGS = {
    "cpu-limit": f"Stopped after {Limits.cpu_seconds:g} seconds of computing. Look for a loop that never ends.",
    "wall-limit": "Stopped, because the code was waiting and not computing. Take out any sleep.",
    "out-of-memory": f"Stopped at {Limits.memory_bytes // 2**20} MB of memory. Look for a huge array or list.",
    "crashed": "Python stopped before the code had finished.",
}

# One at a time, so that a crowd of readers takes at most one of the sandbox's turns.
_background = ThreadPoolExecutor(1, thread_name_prefix="cells")
_originals: dict[str, Future[SafeString]] = {}


def run_cell(code: str, user_id: int | None = None) -> Run:
    try:
        code = code.strip() and check_source(code)
    except Rejected as error:
        raise Refused(str(error), 400) from error
    return run_now(lambda sandbox: sandbox.run(Job(code, low_priority=True)), user_id)


def output_html(run: Run) -> SafeString:
    plots = [b64encode(png).decode() for png in run.plots]
    return render_to_string("lessons/output.html", {"run": run, "plots": plots, "ending": ENDINGS.get(run.ending)})


def original_output(code: str, patience: float = 0) -> SafeString | None:
    """What the author's code prints, or None while it first runs. Raises `Refused` once, then tries again."""
    future = _originals.get(code) or _originals.setdefault(code, _background.submit(_first_run, code))
    if not wait([future], patience).done:
        return None
    if future.exception():
        _originals.pop(code, None)
    return future.result()


def _first_run(code: str) -> SafeString:
    return output_html(run_cell(code))
