"""No Docker engine is needed: Compose resolves the file, and its commands run as plain processes."""

import json
import os
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from benchmarks.programs import NOBODY, UNPRIVILEGED, Program, free_port, postgres_programs, succeeds
from benchmarks.site import ROOT, Visitor, clean_environment, inside
from tests.ordinary_user import python_for_ordinary_user
from tests.samples import RIGHT


@pytest.fixture
def resolve(folder):
    """Copies the example `.env`, fills in the given lines, and asks Compose what it would run."""
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not (shutil.which(compose[0]) and succeeds(*compose, "version")):
        pytest.skip("Docker Compose is not installed")
    shutil.copy(ROOT / "docker-compose.yml", folder)

    def resolve(**lines):
        added = "".join(f"{name}={value}\n" for name, value in lines.items())
        (folder / ".env").write_text((ROOT / ".env.example").read_text() + added)
        command = [*compose, "config", "--format", "json"]
        return subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)

    return resolve


def services_of(resolve, **lines):
    done = resolve(GDCOURSE_SECRET_KEY=secrets.token_hex(32), POSTGRES_PASSWORD=secrets.token_hex(32), **lines)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("given", ["GDCOURSE_SECRET_KEY", "POSTGRES_PASSWORD"])
def test_there_is_no_default_secret_or_password(resolve, given):
    done = resolve(**{given: "something"})
    assert done.returncode != 0
    assert "in .env" in done.stderr


def test_only_the_proxy_faces_the_network_and_nothing_is_privileged(resolve):
    services = services_of(resolve, COMPOSE_PROFILES="https", GDCOURSE_URL="https://course.example.org")
    published = {(name, port.get("host_ip")) for name, each in services.items() for port in each.get("ports", [])}
    assert published == {("web", "127.0.0.1"), ("caddy", None)}
    assert all(each["cap_drop"] == ["ALL"] and not each.get("privileged") for each in services.values())
    assert "https://course.example.org" in services["caddy"]["command"]

    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(check, env=services["web"]["environment"], capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


@pytest.mark.drill
def test_the_files_own_commands_make_a_working_site_as_an_ordinary_user(needs_services, resolve, folder):
    home, web = folder / "home", free_port()
    for each in (home, home / "backups", home / "bin"):
        each.mkdir()
        if UNPRIVILEGED:
            os.chown(each, NOBODY, NOBODY)
    # Hosts become loopback, ports become free ones, and the volume becomes a folder.
    stand_ins = {
        "$$": "$",
        "@postgres:": "@127.0.0.1:",
        "//redis:": "//127.0.0.1:",
        "0.0.0.0": "127.0.0.1",
        ":5432/": f":{(database := free_port())}/",
        '"5432"': f'"{database}"',
        ':6379"': f':{(broker := free_port())}"',
        '"6379"': f'"{broker}"',
        ":8000": f":{web}",
        '"8000"': f'"{web}"',
        "/backups": f"{home}/backups",
    }
    text = json.dumps(services_of(resolve))
    for old, new in stand_ins.items():
        text = text.replace(old, new)
    services = json.loads(text)
    base = image_of_gdcourse(home) | {"PGDATA": f"{home}/database", "PGPORT": str(database)}

    def program(name, *more, **settings):
        service = services[name]
        options = UNPRIVILEGED | {"env": base | service.get("environment", {}), "cwd": home}
        kind, *check = service["healthcheck"]["test"]
        check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        # As in a container, nothing that it starts is left behind.
        own_group = options | {"process_group": 0}
        log = folder / f"{name}.log"
        return Program(
            [*service["command"], *more], log, lambda: succeeds(*check, **options), "", own_group, **settings
        )

    postgres = program("postgres", "-k", "", "-h", "127.0.0.1", stop_signal=signal.SIGINT)
    # What PostgreSQL's image does with its variables.
    first_start = """echo "$POSTGRES_PASSWORD" >password && initdb -N -E UTF8 -A scram-sha-256 --pwfile password \
        -U "$POSTGRES_USER" && echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres"""
    assert succeeds("sh", "-c", first_start, **postgres.options)
    with ExitStack() as running:
        for each in (postgres, program("redis", "--bind", "127.0.0.1"), program("web"), program("worker")):
            running.enter_context(each)
        (token,) = inside(clean_environment(**services["web"]["environment"]), "enroll", 1)
        assert Visitor(f"http://127.0.0.1:{web}").graded(token, RIGHT)["report"]["outcome"] == "passed"

        nightly = running.enter_context(program("backup"))
        os.killpg(nightly.process.pid, signal.SIGTERM)
    (backup,) = home.glob("backups/gdcourse-*")
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT code FROM exercises_submission").fetchall() == [(RIGHT,)]


def image_of_gdcourse(home):
    """The environment in which `gdcourse`, `celery` and `python` work for an ordinary user."""
    python = python_for_ordinary_user()
    for name, entry in {"gdcourse": "gdcourse.cli", "celery": "celery.__main__"}.items():
        (home / "bin" / name).write_text(f"#!{python}\nfrom {entry} import main\nmain()\n")
        (home / "bin" / name).chmod(0o755)
    (home / "bin" / "python").write_text(f'#!/bin/sh\nexec {python} "$@"\n')
    (home / "bin" / "python").chmod(0o755)
    root = ROOT
    if not succeeds("test", "-r", f"{ROOT}/manage.py", **UNPRIVILEGED):
        root = shutil.copytree(ROOT, home / "checkout", symlinks=True)
    packages = sysconfig.get_path("purelib").replace(str(ROOT), str(root))
    path = [home / "bin", postgres_programs(), Path(shutil.which("redis-server")).parent, os.defpath]
    return {"PATH": ":".join(map(str, path)), "HOME": str(home), "PYTHONPATH": f"{root}:{packages}"}
