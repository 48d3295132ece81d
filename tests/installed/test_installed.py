"""gdcourse as `pip install` leaves it, away from the checkout."""

import json
import os
import re
import subprocess
import sys

import pytest

from benchmarks.programs import Program, free_port
from benchmarks.site import ROOT, Visitor, clean_environment
from tests.samples import HALF_GRADIENT, RIGHT

pytestmark = pytest.mark.drill

PYTHONS = os.environ.get("TEST_PYTHONS", sys.executable).split()
WAYS = [("wheel", python) for python in PYTHONS] + [("git", PYTHONS[0])]


@pytest.fixture(scope="module", params=WAYS, ids=" ".join)
def installed(request, tmp_path_factory):
    (way, python), folder = request.param, tmp_path_factory.mktemp("installed")
    subprocess.run([python, "-m", "venv", folder / "venv"], check=True)
    pip, source = [folder / "venv/bin/pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if way == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        (source,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", source], check=True, cwd=folder)
    return folder


def run(folder, *arguments):
    command = [folder / "venv/bin/gdcourse", *arguments]
    return subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True, text=True)


def test_it_grades_and_its_sandbox_cannot_read_the_solutions(installed):
    (solution,) = installed.glob("venv/lib/*/site-packages/gdcourse/content/*/exercises/batch-gd/solution.py")
    copying = f"exec(open({str(solution)!r}).read())"
    files = {"right.py": RIGHT, "half.py": HALF_GRADIENT, "copy.py": copying, "heavy.py": f"import scipy\n{copying}"}
    for name, code in files.items():
        (installed / name).write_text(code)
    right, half, *copies = map(json.loads, run(installed, "grade", "batch-gd", *files, "--json").stdout.splitlines())
    assert (right["outcome"], half["mistakes"]) == ("passed", ["half-gradient"])
    assert [(each["score"], "PermissionError" in each["feedback"]) for each in copies] == [(0, True)] * 2


def test_it_serves_the_course_and_grades_what_is_submitted(installed):
    url = f"http://127.0.0.1:{(port := free_port())}"
    visitor, serve = Visitor(url), [str(installed / "venv/bin/gdcourse"), "serve", "--port", str(port)]
    options = {"cwd": installed, "env": clean_environment()}
    with Program(serve, installed / "log", lambda: visitor.ask("/healthz")[0] == 200, url, options):
        status, lesson = visitor.ask("/courses/gradient-descent/lessons/gradient-descent/")
        assert (status, b"<math" in lesson) == (200, True)
        files = {*re.findall(r'"(/static/[^"]+)"', lesson.decode()), "/static/fonts/STIXTwoMath-Regular.ttf"}
        assert len(files) > 4
        assert {visitor.ask(file)[0] for file in files} == {200}

        assert run(installed, "demo", "--students", "2").returncode == 0
        token = run(installed, "token", "student1@example.org").stdout.strip()
        (installed / "right.py").write_text(RIGHT)
        submit = [installed / "venv/bin/gdcourse", "submit", "demo", "batch-gd", "right.py"]
        subprocess.run(submit, cwd=installed, env=clean_environment(GDCOURSE_URL=url, GDCOURSE_TOKEN=token), check=True)
    doctor = run(installed, "doctor")
    assert doctor.returncode == 0, doctor.stdout
