"""What the variables of docs/hosting.md do, each time in a new process."""

import json
import re
import subprocess
import sys
from pathlib import PurePath

import pytest
import trustme

from benchmarks.programs import Program, free_port
from benchmarks.site import ROOT, clean_environment, gdcourse


def python(folder, script, **variables):
    environment = clean_environment(GDCOURSE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="gdcourse.settings", **variables)
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        ("EMAIL_URL", "smtp+tls://me:hunter2/x@127.0.0.1:587"),
        ("EMAIL_URL", "smtp+tls://me:2468#hunter2@127.0.0.1:587"),
        ("EMAIL_URL", "smtp://me:hunter2"),
        ("DATABASE_URL", "postgres://me:hunter2?x@127.0.0.1/site"),
        ("REDIS_URL", "redis://:hunter2[x@127.0.0.1"),
    ],
)
def test_a_password_that_breaks_its_url_is_never_printed(folder, variable, url):
    said = python(folder, "import gdcourse.settings", GDCOURSE_SECRET_KEY="key", **{variable: url}).stderr
    assert f"{variable} cannot be read" in said
    assert "hunter2" not in said


def test_smtps_means_tls_from_the_first_byte(folder):
    script = "from django.conf import settings as s; import json; print(json.dumps([{}]))"
    names = "s.EMAIL_USE_SSL, s.EMAIL_USE_TLS, s.EMAIL_PORT, s.EMAIL_HOST_PASSWORD"
    done = python(folder, script.format(names), EMAIL_URL="smtps://me:a%2Fb%23c@mail.example.org")
    assert json.loads(done.stdout) == [True, False, 465, "a/b#c"]


@pytest.mark.drill
def test_rediss_takes_only_a_trusted_certificate_of_the_right_name(needs_services, folder):
    authority, port, log = trustme.CA(), free_port(), folder / "redis.log"
    authority.cert_pem.write_to_path(trusted := folder / "authority.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(own := folder / "redis.pem")
    tls = f"--port 0 --tls-port {port} --tls-cert-file {own} --tls-key-file {own} --tls-auth-clients no"

    def connects(url, **variables):
        script = "from exercises.broker import wake_celery; print(wake_celery())"
        return python(folder, script, REDIS_URL=url, **variables).stdout == "True\n"

    command = ["redis-server", "--bind", "127.0.0.1", "--save", "", *tls.split()]
    with Program(command, log, lambda: "Ready to accept" in log.read_text()):
        assert not connects(f"rediss://localhost:{port}")
        assert connects(f"rediss://localhost:{port}", SSL_CERT_FILE=trusted)
        assert not connects(f"rediss://127.0.0.1:{port}", SSL_CERT_FILE=trusted)
        assert connects(f"rediss://localhost:{port}?ssl_ca_certs={trusted}")
        assert not connects(f"rediss://127.0.0.1:{port}?ssl_ca_certs={trusted}")


@pytest.mark.parametrize("arguments", ["backup copy", "export demo", "token ada@example.org"])
def test_a_command_refuses_a_folder_that_holds_no_site_and_leaves_nothing_there(folder, arguments):
    done = gdcourse(clean_environment(GDCOURSE_DATA_DIR=folder / "mistyped"), *arguments.split())
    assert (done.returncode, f"There is no site in {folder}/mistyped" in done.stderr) == (1, True)
    assert not (folder / "mistyped").exists()


def test_the_manuals_systemd_unit_serves_the_folder_that_its_commands_use():
    manual = (ROOT / "docs/hosting.md").read_text()
    (exported,) = re.findall(r"export GDCOURSE_DATA_DIR=(\S+)", manual)
    (in_unit,) = re.findall(r"Environment=.*GDCOURSE_DATA_DIR=(\S+)", manual)
    (user,) = re.findall(r"User=(\S+)", manual)
    assert PurePath(exported.replace("~", f"/home/{user}")) == PurePath(in_unit)


def test_the_manuals_systemd_unit_outlives_a_students_process_that_is_killed():
    service = (ROOT / "docs/hosting.md").read_text().partition("[Service]")[2].partition("[Install]")[0]
    assert "OOMPolicy=continue" in service.split()
