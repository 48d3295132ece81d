"""Log lines that hold no code, tokens or passwords."""

import logging
import traceback
from typing import Any

from classroom.courses import CourseError
from graders.sandbox.job import SandboxFault


class DiscreetFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s[%(process)d] %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        if request := getattr(record, "request", None):
            # A path can be a sign-in link, so give its pattern.
            match = getattr(request, "resolver_match", None)
            status = getattr(record, "status_code", "")
            record.msg, record.args = "%s for /%s", (status, match.route if match else "…")
        record.exc_text = None
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        """Where it was raised, without the message: a database's error quotes the row that it refused."""
        kind, error, frames = exc_info
        cause = f": {error}" if isinstance(error, SandboxFault | CourseError) else ""
        return "".join(traceback.format_tb(frames)) + f"{kind.__module__}.{kind.__name__}{cause}"
