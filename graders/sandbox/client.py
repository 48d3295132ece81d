"""The sandbox as its users see it: a job goes in, and a run comes out."""

import contextlib
import os
import pickle
import re
import select
import socket
import sys
from dataclasses import replace
from typing import Self

from graders.sandbox import policy, wire
from graders.sandbox.job import Ending, Job, Run, SandboxBusy, SandboxFault, SandboxUnavailable
from graders.sandbox.keeper import Keeper

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
HEAVY_NAME = "|".join(policy.HEAVY_PACKAGES)
HEAVY_IMPORT = re.compile(rf"^[ \t]*(?:from|import)[ \t][^#\n]*?\b(?:{HEAVY_NAME})\b", re.MULTILINE)
START_SECONDS = 120
USUAL_RUN_MILLISECONDS = 20
ENDINGS: dict[bytes, Ending] = {wire.CPU_LIMIT: "cpu-limit", wire.WALL_LIMIT: "wall-limit", wire.EXITED: "crashed"}


class Sandbox:
    """Runs many jobs at once, for any thread, and for any process forked from the one that made it.

    They all share two warm parents, which start when first needed and end with the maker.
    """

    def __init__(self, *, landlock: bool = True) -> None:
        """`landlock=False` is for tests: it behaves as on a kernel without Landlock, where no file can be opened."""
        self._keepers = {heavy: Keeper(heavy, landlock) for heavy in (False, True) if sys.platform == "linux"}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for keeper in self._keepers.values():
            keeper.close()

    def warm(self, heavy: bool = False) -> None:
        """Starts a parent without waiting for it. The first run reports whatever goes wrong."""
        with contextlib.suppress(OSError, SandboxUnavailable):
            self._inlet(heavy).send(wire.WARM)

    def run(self, job: Job) -> Run:
        try:
            # Only a guess: a light child that meets a heavy import says so, and the job starts again.
            run = None if HEAVY_IMPORT.search(job.code) else self._run(job, heavy=False)
            return run or self._run(job, heavy=True) or Run("crashed")
        except OSError as error:
            raise SandboxFault(f"The sandbox stopped answering: {error}") from error

    def _inlet(self, heavy: bool) -> socket.socket:
        if not self._keepers:
            raise _unavailable("it is not Linux")
        return self._keepers[heavy].inlet

    def _run(self, job: Job, heavy: bool) -> Run | None:
        inlet, limits = self._inlet(heavy), job.limits
        packed = wire.pack_job(job)
        reads_more = bool(job.files or (heavy and job.packages))
        # The inputs are held twice, as they were sent and as a call's copy. Neither is the code's own doing.
        memory = limits.memory_bytes + 2 * packed.input_bytes
        request = wire.REQUEST.pack(limits.cpu_seconds, memory, limits.output_bytes, job.low_priority, reads_more)
        with contextlib.ExitStack() as stack:
            parent, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            stack.enter_context(parent)
            with theirs:
                socket.send_fds(inlet, [request], [theirs.fileno()])
            # The parent kills the child when this closes, even if a fork in another thread has copied it.
            stack.callback(parent.shutdown, socket.SHUT_RDWR)

            parent.settimeout(START_SECONDS)
            mode, descriptors, _, _ = socket.recv_fds(parent, 2000, 2)
            for descriptor in descriptors:
                stack.callback(os.close, descriptor)
            if mode.startswith(wire.UNAVAILABLE):
                raise _unavailable(mode[1:].decode(errors="replace"))
            if len(descriptors) != 2:
                raise SandboxFault(f"The sandbox did not start. {mode[1:].decode(errors='replace')}")
            channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0])
            stack.callback(channel.detach)
            for each in (parent, channel):
                each.settimeout(policy.wall_seconds(limits.cpu_seconds) + 2)
            if job.files and mode != wire.WITH_FILES:
                raise SandboxUnavailable("Code cannot open this exercise's files, as this kernel lacks Landlock.")
            if reads_more:
                channel.sendall(wire.pack_paths(job))
                _expect_lock(channel)
            # Large inputs may use up a short time limit before they are all read.
            with contextlib.suppress(ConnectionError), channel.makefile("wb") as stream:
                pickle.dump(packed, stream)
            if not reads_more:
                _expect_lock(channel)
            return _collect(job, parent, channel, descriptors[1], files=mode == wire.WITH_FILES)


def _expect_lock(channel: socket.socket) -> None:
    if channel.recv(1) != wire.LOCKED:
        raise SandboxFault("The sandbox's process ended before it was locked.")


def _collect(job: Job, parent: socket.socket, channel: socket.socket, output: int, files: bool) -> Run | None:
    """None when the code needs the heavy parent."""
    from graders.sandbox.replies import read_reply, safe_text  # NumPy loads here, while the first parent starts.

    # Waking for each frame would take the core from the child. Most have sent all of theirs by now.
    hang_up = select.poll()
    hang_up.register(channel, select.POLLRDHUP)
    hang_up.poll(USUAL_RUN_MILLISECONDS)
    with channel.makefile("rb") as stream:
        run, last = read_reply(
            stream, len(job.calls), job.limits.value_bytes, len(job.trials.versions) if job.trials else 0
        )

    if last == wire.NEEDS_HEAVY:
        return None
    if last == wire.CANNOT_LOAD and not files:
        raise SandboxFault("The code imports a permitted module that cannot be loaded, as this kernel lacks Landlock.")
    status = b""
    if (last is None or job.timed) and (ended := parent.recv(wire.ENDED.size)):
        status, cpu_seconds = wire.ENDED.unpack(ended)
        run = replace(run, cpu_seconds=cpu_seconds)
    if last is None:
        if status == wire.STARVED:
            raise SandboxBusy("The sandbox got too little of this busy machine.")
        if not status:
            raise SandboxBusy("The sandbox's parent was killed.")
        if status not in ENDINGS:
            raise SandboxFault("The sandbox was killed from outside.")
        run = replace(run, ending=ENDINGS[status])

    limit = job.limits.output_bytes
    printed = os.pread(output, min(os.fstat(output).st_size, limit + 1), 0)
    if not printed:
        return run
    return replace(run, output=safe_text(printed[:limit].decode(errors="ignore")), output_cut=len(printed) > limit)


def _unavailable(reason: str) -> SandboxUnavailable:
    return SandboxUnavailable(
        f"This machine cannot run code safely, because {reason}. "
        "Run gdcourse with Docker Compose (`docker compose up`), or on Linux or WSL 2 with libseccomp installed."
    )
