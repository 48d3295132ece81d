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

from benchmarks.programs import UNPRIVILEGED
from graders.sandbox import Call, Run, promises
from tests.ordinary_user import python_for_ordinary_user

PROJECT = Path(__file__).parents[3]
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


@pytest.fixture(
    scope="module", params=[(user, mode) for user in USERS for mode in ["Landlock", "no Landlock"]], ids=", ".join
)
def checked(request, site_packages):
    user, mode = request.param
    python, identity = (sys.executable, {}) if user == "root" else (python_for_ordinary_user(), UNPRIVILEGED)
    environment = {"HOME": "/", "GDCOURSE_SECRET_KEY": "the-host's-secret", "OPENBLAS_NUM_THREADS": "1"}
    command = [python, "-S", "-c", CHECK, site_packages, mode]
    done = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, **identity)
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
