"""The CPU time of one search, in this process and in the sandbox together."""

import time
from collections.abc import Callable
from dataclasses import replace

from graders.grading import Runner
from graders.sandbox.job import Job, Run

# A demo below the function is cut off this soon in a proof. How far it gets has no part in a grade.
DEMO_SECONDS = 0.05


class Interrupted(Exception):
    """The search was asked to stop, and can be started again later."""


class OutOfBudget(Exception):
    pass


class Budget:
    """Stands in for the sandbox: it runs each job within the time that is left."""

    def __init__(
        self,
        sandbox: Runner,
        seconds: float,
        should_stop: Callable[[], bool] = lambda: False,
        low_priority: bool = False,
    ) -> None:
        self._sandbox, self._should_stop, self._low_priority = sandbox, should_stop, low_priority
        self._ends_at = time.thread_time() + seconds

    @property
    def left(self) -> float:
        return self._ends_at - time.thread_time()

    def run(self, job: Job) -> Run:
        if self._should_stop():
            raise Interrupted
        if self.left < 0.01:
            raise OutOfBudget
        limits = replace(job.limits, cpu_seconds=min(job.limits.cpu_seconds, self.left))
        job = replace(job, limits=limits, low_priority=self._low_priority, timed=True, demo_seconds=DEMO_SECONDS)
        run = self._sandbox.run(job)
        self._ends_at -= run.cpu_seconds
        return run
