"""Turns the policy into a seccomp filter and a Landlock ruleset once, and puts them on each child."""

import contextlib
import ctypes
import errno
import os
import resource
import signal
import stat
import struct
from typing import Any

from graders.sandbox import policy

# The parent has one thread, so nothing is gained by letting go of the interpreter's lock.
libc = ctypes.PyDLL(None, use_errno=True)

# Landlock's calls have the same numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
READ_FILE, READ_DIR = 1 << 2, 1 << 3
FIRST_ABI_RIGHTS = (1 << 13) - 1
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def _call(function: Any, *arguments: Any) -> int:
    result = function(*[ctypes.c_long(each) if isinstance(each, int) else each for each in arguments])
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}: {os.strerror(ctypes.get_errno())}")
    return result


def memory_file() -> int:
    """Conda's builds of Python lack `os.memfd_create`."""
    return _call(libc.memfd_create, b"gdcourse", 0)


def die_with(starter: int) -> None:
    _call(libc.prctl, PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != starter:
        os._exit(1)


class Lock:
    """With `files`, what the policy lists can be read. Without, no file can be opened, and Landlock is not needed."""

    def __init__(self, files: bool) -> None:
        self.files = files
        self._readable = [str(path) for path in policy.readable_paths()] if files else []
        self._ruleset = _ruleset(self._readable) if files else None
        instructions = _filter(files)
        self._program = ctypes.pointer(_Program(len(instructions) // 8, instructions))
        _call(libc.prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def widen(self, folder: str | None, paths: list[str]) -> None:
        """In a child that is not locked yet: lets it read `paths` too, and list and work in `folder`."""
        if self.files:
            # The parent's ruleset is shared with its other children, so this one needs its own.
            self._ruleset = _ruleset([*self._readable, *paths], listed=folder)
            os.chdir(folder or "/")

    def close_on_this_process(self, last_descriptor: int) -> None:
        _call(libc.capset, CAPABILITY_HEADER, bytes(24))
        _call(libc.prctl, PR_SET_DUMPABLE, 0, 0, 0, 0)
        if self._ruleset is not None:
            _call(libc.syscall, RESTRICT_SELF, self._ruleset, 0)
        os.closerange(last_descriptor + 1, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
        resource.setrlimit(resource.RLIMIT_NOFILE, (policy.OPEN_FILES, policy.OPEN_FILES))
        _call(libc.prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._program, 0, 0)

    def works(self) -> bool:
        """Tries it on a child, which must still reach the libraries: root may not, once its capabilities are gone."""
        needed = [policy.standard_folders()[0] / "os.py", policy.installed_packages()["numpy"]] if self.files else []
        if (child := os.fork()) == 0:
            try:
                self.close_on_this_process(2)
                for path in needed:
                    os.open(path, os.O_RDONLY)
                os._exit(0)
            finally:
                os._exit(1)
        return os.waitpid(child, 0)[1] == 0


def strongest_lock(landlock: bool) -> Lock:
    with contextlib.suppress(OSError):
        if landlock and (lock := Lock(files=True)).works():
            return lock
    if (lock := Lock(files=False)).works():
        return lock
    raise OSError("the kernel refuses seccomp filters")


def _ruleset(readable: list[str], listed: str | None = None) -> int:
    # Later rights only govern changes to files, which the filter already refuses.
    ruleset = _call(libc.syscall, CREATE_RULESET, struct.pack("Q", FIRST_ABI_RIGHTS), 8, 0)
    for path in filter(None, [*readable, listed]):
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        rights = READ_FILE | READ_DIR if stat.S_ISDIR(os.fstat(opened).st_mode) else READ_FILE
        _call(libc.syscall, ADD_RULE, ruleset, 1, struct.pack("=Qi", READ_DIR if path == listed else rights, opened), 0)
        os.close(opened)
    # Clear of the low numbers, which a child gives to its own descriptors.
    return os.dup2(ruleset, policy.OPEN_FILES)


def _filter(files: bool) -> bytes:
    import pyseccomp as seccomp  # Fails where libseccomp is missing, which the caller reports.

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # A tree is quicker for each child to load, but needs libseccomp 2.5.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)
    for name in policy.SYSTEM_CALLS:
        rules.add_rule(seccomp.ALLOW, name)  # libseccomp leaves out the calls that this architecture lacks.
    for command in policy.FCNTL_COMMANDS:
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")  # The refusal that Python expects.
    if files:
        writing = sum(getattr(os, flag) for flag in policy.WRITING_FLAGS)
        rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, writing, 0))
    with os.fdopen(memory_file(), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
