"""Each promise, for root and for an ordinary user, with Landlock and without, from a copy in site-packages."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from graders.sandbox import Call, Run, promises

PROJECT = Path(__file__).parents[3]
NOBODY = 65534
USERS = ["root", "ordinary user"] if os.geteuid() == 0 else ["ordinary user"]
CHECK = """
import json, os, sys
sys.path.insert(0, sys.argv[1])
from graders.sandbox import Job, Sandbox, promises
with Sandbox(landlock=sys.argv[2] == "Landlock") as sandbox:
    variables = sandbox.run(Job("import os; print(os.environ)")).output
    print(json.dumps([os.geteuid(), promises.__file__, variables, promises.check_promises(sandbox)]))
"""


@pytest.fixture(scope="module")
def site_packages():
    """The project beside NumPy, where anybody may read it: only the sandbox keeps code from the solutions."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        site, installed = Path(folder, "site-packages"), Path(sysconfig.get_path("purelib"))
        for source in [*installed.glob("numpy"), *installed.glob("numpy.libs")]:
            shutil.copytree(source, site / source.name, ignore=shutil.ignore_patterns("tests"))
        for part in ["graders", "gdcourse/content"]:
            shutil.copytree(PROJECT / part, site / part)
        shutil.copy(installed / "pyseccomp.py", site)
        subprocess.run(["chmod", "-R", "a+rX", site], check=True)
        yield site


def python_for(user):
    """Root's own Python may be in a home folder that nobody else can enter."""
    if user == "root" or os.geteuid() != 0:
        return sys.executable, None
    for python in [sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)]:
        try:
            if subprocess.run([python, "-S", "-c", "import ctypes"], user=NOBODY, cwd="/").returncode == 0:
                return python, NOBODY
        except OSError:
            continue
    pytest.skip("no Python of this version can be run by an ordinary user")


@pytest.fixture(
    scope="module", params=[(user, mode) for user in USERS for mode in ["Landlock", "no Landlock"]], ids=", ".join
)
def checked(request, site_packages):
    user, mode = request.param
    python, uid = python_for(user)
    environment = {"HOME": "/", "GDCOURSE_SECRET_KEY": "the-host's-secret", "OPENBLAS_NUM_THREADS": "1"}
    command = [python, "-S", "-c", CHECK, site_packages, mode]
    done = subprocess.run(command, user=uid, env=environment, cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    uid, module, variables, results = json.loads(done.stdout)
    assert (uid == 0) == (user == "root")
    assert Path(module).is_relative_to(site_packages)
    assert "OMP_NUM_THREADS" in variables
    assert "secret" not in variables
    return {promise: (held, detail) for promise, held, detail in results}


@pytest.mark.parametrize("promise", [promise.__name__ for promise in promises.PROMISES])
def test_submitted_code(checked, promise):
    held, detail = checked[promise.replace("_", " ")]
    assert held, detail


def test_a_sandbox_that_refuses_nothing_is_found_out():
    class Permissive:
        def run(self, job):
            return Run("finished", function_found=True, calls=[Call(["PATH"])])

    assert [checked.promise for checked in promises.check_promises(Permissive()) if checked.held] == []
