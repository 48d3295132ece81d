import shutil
import subprocess
import sys

import pytest

from benchmarks.programs import postgres_programs
from benchmarks.site import ROOT, clean_environment, running_site, scratch_folder


@pytest.fixture
def needs_services():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")


@pytest.fixture
def folder():
    with scratch_folder() as folder:
        yield folder


@pytest.fixture(scope="session")
def empty_site(tmp_path_factory):
    """A data folder to copy, since making the tables takes seconds."""
    data = tmp_path_factory.mktemp("empty-site")
    migrate = [sys.executable, ROOT / "manage.py", "migrate", "--skip-checks", "--verbosity=0"]
    subprocess.run(migrate, env=clean_environment(GDCOURSE_DATA_DIR=data), check=True)
    return data


@pytest.fixture(params=[0, 1], ids=["built-in", "celery"])
def either_site(request):
    if request.param:
        request.getfixturevalue("needs_services")
    with running_site(celery_workers=request.param) as site:
        yield site
