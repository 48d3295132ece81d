"""The real settings, on scratch data. TEST_DATABASE_URL runs the same tests on PostgreSQL."""

import atexit
import gc
import os
import shutil
import tempfile
from pathlib import Path

# At Python's usual pace, collecting garbage takes a tenth of the tests' time.
gc.set_threshold(50_000, 20)
for name in [name for name in os.environ if name.startswith("GDCOURSE_")] + ["DATABASE_URL", "REDIS_URL", "EMAIL_URL"]:
    os.environ.pop(name, None)
scratch = os.environ["GDCOURSE_DATA_DIR"] = tempfile.mkdtemp(prefix="gdcourse-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Playwright keeps an event loop in the test's thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from environ import Env  # noqa: E402

from gdcourse.settings import *  # noqa: E402, F403
from gdcourse.settings import DATABASE_FILE, DATABASES  # noqa: E402

if url := os.environ.get("TEST_DATABASE_URL"):
    DATABASES["default"] = Env.db_url_config(url)
else:
    # A file, as in production, so that threads each have a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
# Commands refuse a data folder without this file, before they read these settings.
Path(scratch, DATABASE_FILE).touch()

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
