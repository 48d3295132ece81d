"""`python -m tests.on_postgresql ARGUMENTS` starts a PostgreSQL, and runs pytest with those arguments on it."""

import os
import subprocess
import sys

from benchmarks.programs import postgres
from benchmarks.site import scratch_folder

with scratch_folder() as folder, postgres(folder, "-c", "fsync=off") as server:
    environment = os.environ | {"TEST_DATABASE_URL": server.url}
    sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode)
