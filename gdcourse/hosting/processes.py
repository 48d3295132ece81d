"""Forked processes that are restarted when they die, and that die with their starter."""

import ctypes
import gc
import logging
import multiprocessing
import os
import platform
import signal
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.db import connections

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG, PR_SET_NAME = 1, 15
M_ARENA_MAX = -8
# A slow-lane run can finish in this time.
SECONDS_TO_FINISH = 25

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_stopping = False


def is_stopping() -> bool:
    return _stopping


def ask_to_stop(*_signal: object) -> None:
    """Has this process finish the work in hand, and then end."""
    global _stopping
    _stopping = True


def _prepare_to_fork() -> None:
    connections.close_all()
    # Otherwise the first collection in each child copies every page that they could share.
    gc.collect()
    gc.freeze()
    # A gradebook makes 100,000 small objects and no cycles. Looking for some every 700 took a third of its time.
    gc.set_threshold(20_000)
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)  # Otherwise each thread keeps freed memory of its own.


def give_memory_back() -> None:
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)


def supervise(jobs: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """Runs each job in a process of its own until SIGTERM or Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, ask_to_stop)
    _prepare_to_fork()
    running = [_start(*job) for job in jobs]
    while not is_stopping():
        wait([process.sentinel for process in running], timeout=0.25)
        for index, process in enumerate(running):
            if not process.is_alive() and not is_stopping():
                log.warning("%s ended with status %s; starting it again", process.name, process.exitcode)
                time.sleep(0.25)  # So that one which cannot start does not spin.
                running[index] = _start(*jobs[index])
    for process in running:
        process.terminate()
    deadline = time.monotonic() + SECONDS_TO_FINISH
    for process in running:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()


def _start(name: str, job: Callable[[], object]) -> BaseProcess:
    starter = os.getpid()

    def run() -> None:
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        _prctl(PR_SET_NAME, f"gdcourse-{name}".encode())
        if os.getppid() == starter:
            job()

    process = multiprocessing.get_context("fork").Process(target=run, name=name)
    process.start()
    return process


def _prctl(option: int, value: int | bytes) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value)
