"""The warm process. It forks a child for each job, holds it to its limits, and never sees its code or inputs."""

import contextlib
import gc
import math
import os
import random
import resource
import select
import signal
import socket
import time
from dataclasses import dataclass
from pathlib import Path

from graders.sandbox import child, libraries, policy, trials, wire
from graders.sandbox.lock import Lock, die_with, libc, memory_file, strongest_lock

# No submitted code can send these, not even to itself.
FROM_OUTSIDE = {signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT}
LOOK_EVERY = 0.02
# After a fork the parent must copy each page that it writes to, so a busy one forks several children in a row.
SPARES_WHEN_BUSY = 6
# It counts as busy for this long after two jobs have run at once.
BUSY_SECONDS = 0.1


def main(requests: str, starter: str, weight: str, landlock: str) -> None:
    die_with(int(starter))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in FROM_OUTSIDE - {signal.SIGKILL}:
        signal.signal(number, signal.SIG_DFL)
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")  # Short of memory, lose a job rather than the database.
    try:
        lock = strongest_lock(landlock == "landlock")
    except (OSError, RuntimeError, ImportError) as error:
        os.write(1, wire.UNAVAILABLE + f"a process cannot be locked ({error})".encode())
        return
    gc.disable()
    libraries.load(heavy=weight == "heavy", files=lock.files)
    parent = Parent(socket.socket(fileno=int(requests)), lock)
    gc.freeze()
    os.nice(policy.GRADING_PRIORITY)
    os.write(1, wire.READY)
    parent.serve()


@dataclass
class Spare:
    """A child that locks itself and waits for a job."""

    pid: int
    channel: int
    output: int

    def let_go(self) -> None:
        os.close(self.channel)
        os.close(self.output)


@dataclass
class Running:
    pid: int
    client: socket.socket
    cpu_seconds: float
    started: float
    looked: float
    cpu_used: float = 0.0
    asleep: float = 0.0
    ending: bytes | None = None

    @property
    def cpu_left(self) -> float:
        return math.inf if self.ending else self.cpu_seconds - self.cpu_used

    def look(self, now: float) -> None:
        used = time.clock_gettime(~self.pid << 3 | 2)  # The clock of that process's CPU time.
        idle = (now - self.looked) - (used - self.cpu_used)
        if self.is_asleep():
            self.asleep += min(max(idle, 0), 2 * LOOK_EVERY)
        self.looked, self.cpu_used = now, used
        if used >= self.cpu_seconds:
            self.stop(wire.CPU_LIMIT)
        elif self.asleep >= policy.sleep_seconds(self.cpu_seconds):
            self.stop(wire.WALL_LIMIT)
        elif now - self.started >= policy.wall_seconds(self.cpu_seconds):
            self.stop(wire.STARVED)

    def is_asleep(self) -> bool:
        try:
            return Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"S")
        except OSError:  # Where /proc hides it, all idle time has to count.
            return True

    def stop(self, ending: bytes) -> None:
        self.ending = self.ending or ending
        os.kill(self.pid, signal.SIGKILL)

    def report(self, status: int, cpu_used: float) -> None:
        killed = os.WIFSIGNALED(status) and os.WTERMSIG(status) in FROM_OUTSIDE
        own_ending = wire.CPU_LIMIT if cpu_used >= self.cpu_seconds else wire.KILLED if killed else wire.EXITED
        with self.client, contextlib.suppress(OSError):
            self.client.send(wire.ENDED.pack(self.ending or own_ending, cpu_used))


class Parent:
    def __init__(self, requests: socket.socket, lock: Lock) -> None:
        self.requests, self.lock, self.pid = requests, lock, os.getpid()
        self.size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        self.spares: dict[int, Spare] = {}
        self.busy_until = 0.0
        self.running: dict[int, Running] = {}
        self.deaths, wake = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda number, frame: None)
        self.events = select.epoll()
        self.events.register(requests, select.EPOLLIN)
        self.events.register(self.deaths, select.EPOLLIN)

    def serve(self) -> None:
        next_look = 0.0
        while True:
            ready = dict(self.events.poll(max(next_look - time.monotonic(), 0) if self.running else None))
            for job in self.running.values():
                if job.client.fileno() in ready:  # The client has its answer, or has died.
                    job.stop(wire.KILLED)
            if self.deaths in ready:
                self.reap_children()
            if self.requests.fileno() in ready and not self.accept():
                return
            if (now := time.monotonic()) >= next_look:
                for job in self.running.values():
                    if now - job.started > LOOK_EVERY / 2:
                        job.look(now)
                soonest_limit = min((job.cpu_left for job in self.running.values()), default=math.inf)
                # At uneven times, so that code cannot arrange to be awake whenever it is looked at.
                next_look = now + min(LOOK_EVERY * (0.5 + random.random()), max(soonest_limit, LOOK_EVERY / 10))

    def accept(self) -> bool:
        request, descriptors, _, _ = socket.recv_fds(self.requests, wire.REQUEST.size, 1)
        if descriptors:
            client = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, 0, descriptors[0])
            try:
                self.hand_over(client, *wire.REQUEST.unpack(request))
            except OSError as error:
                with client, contextlib.suppress(OSError):
                    client.send(wire.BROKEN + str(error).encode())
        with contextlib.suppress(OSError):  # The next request tries again, and hears of it.
            if not self.spares:
                is_busy = time.monotonic() < self.busy_until
                for _ in range(SPARES_WHEN_BUSY if is_busy else 1):
                    spare = self.fork(time_to_spare=not is_busy)
                    self.spares[spare.pid] = spare
        return bool(request)

    def hand_over(
        self, client: socket.socket, cpu_seconds: float, memory: int, output: int, low_priority: bool, reads_more: bool
    ) -> None:
        # A spare is locked already, and a lock cannot be widened.
        spare = self.spares.pop(next(iter(self.spares))) if self.spares and not reads_more else self.fork(reads_more)
        try:
            limits = {
                resource.RLIMIT_CPU: math.ceil(cpu_seconds) + 1,  # In case this process is too busy to look.
                resource.RLIMIT_AS: self.size + memory,
                resource.RLIMIT_FSIZE: output + 1,
            }
            for kind, limit in limits.items():
                resource.prlimit(spare.pid, kind, (limit, limit))
            if low_priority:
                os.setpriority(os.PRIO_PROCESS, spare.pid, min(os.nice(0) + policy.LOW_PRIORITY, 19))
            mode = wire.WITH_FILES if self.lock.files else wire.WITHOUT_FILES
            socket.send_fds(client, [mode], [spare.channel, spare.output])
        finally:
            spare.let_go()  # With nobody at the other end of its channel, the child exits.
        now = time.monotonic()
        if any(not job.ending for job in self.running.values()):
            self.busy_until = now + BUSY_SECONDS
        self.running[spare.pid] = Running(spare.pid, client, cpu_seconds, started=now, looked=now)
        self.events.register(client, select.EPOLLIN | select.EPOLLONESHOT)

    def reap_children(self) -> None:
        os.read(self.deaths, 4096)
        with contextlib.suppress(ChildProcessError):
            while (dead := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = dead
                if job := self.running.pop(pid, None):
                    self.events.unregister(job.client)
                    job.report(status, usage.ru_utime + usage.ru_stime)
                elif spare := self.spares.pop(pid, None):
                    spare.let_go()

    def fork(self, reads_more: bool = False, time_to_spare: bool = False) -> Spare:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            output = memory_file()
            # os.fork would also run the libraries' handlers, which repair threads that this process does not have.
            if (pid := libc.fork()) == 0:
                try:
                    self.become_child(theirs.fileno(), output, reads_more, time_to_spare)
                finally:
                    os._exit(1)
            if pid < 0:
                os.close(output)
                raise OSError("no process could be started")
            return Spare(pid, ours.detach(), output)

    def become_child(self, channel: int, output: int, reads_more: bool, time_to_spare: bool) -> None:
        die_with(self.pid)
        signal.set_wakeup_fd(-1)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(channel, wire.CHANNEL)
        if reads_more:
            self.lock.widen(*child.receive())
        self.lock.close_on_this_process(wire.CHANNEL)
        child.serve(trials.run_trials, time_to_spare)
