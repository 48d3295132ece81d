import sys

import pytest

from benchmarks.programs import UNPRIVILEGED, succeeds


def python_for_ordinary_user():
    """Root's own Python may be in a home folder that nobody else can enter."""
    for python in [sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)]:
        if succeeds("env", python, "-S", "-c", "import ctypes", cwd="/", **UNPRIVILEGED):
            return python
    pytest.skip("no Python of this version can be run by an ordinary user")
