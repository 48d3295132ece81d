"""Against a platform that we did not write, on another site than ours, with third-party cookies blocked."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from classroom.catalog import assignment_in
from classroom.models import Enrollment
from exercises.submitting import submit
from gdcourse.lti import comparing, sending, services
from gdcourse.lti.models import Context, Delivery
from gdcourse.lti.syncing import sync_classes
from tests.samples import RIGHT


@pytest.fixture
def context(playwright, browser_type_launch_args, chromium, tmp_path):
    """Chromium with “Block third-party cookies” set, as a person would set it."""
    preferences = tmp_path / "profile/Default/Preferences"
    preferences.parent.mkdir(parents=True)
    preferences.write_text(json.dumps({"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}))
    # The headless shell reads no preferences.
    options = browser_type_launch_args | {"executable_path": chromium}
    with playwright.chromium.launch_persistent_context(tmp_path / "profile", **options) as context:
        yield context


@pytest.fixture
def open_edx(site, tmp_path):
    """What Open edX tells an operator to paste."""
    command = [sys.executable, Path(__file__).with_name("open_edx.py"), tmp_path, site]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={}) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def upkeep_until(happened):
    deadline = time.monotonic() + 30
    while not happened():
        assert time.monotonic() < deadline, list(Delivery.objects.values())
        comparing.notice_changes()
        sending.send_scores()
        time.sleep(0.1)


def open_from_frame(page, url):
    page.goto(url)
    with page.context.expect_page() as opened:
        # A click into another site's frame can get lost on a busy machine. A key does not depend on where it is drawn.
        page.frame_locator("iframe").get_by_role("button", name="Open gdcourse").press("Enter")
    return opened.value


@pytest.mark.drill
def test_a_class_on_open_edx_from_registration_to_scores(
    site, page, sign_in, instructor, open_edx, tmp_path, assert_accessible, monkeypatch
):
    monkeypatch.setattr(comparing, "_last_comparisons", {})
    monkeypatch.setattr(services, "FIRST_WAIT_SECONDS", 1)
    unit, gradebook = f"{open_edx['issuer']}/unit", tmp_path / "gradebook"
    instructor.user.is_superuser = instructor.user.email_verified = True
    instructor.user.save()
    sign_in(instructor)
    page.goto(f"{site}/lti/platforms/?for=moodle")
    for label, value in {
        "Name": "Open edX",
        "Platform ID (issuer)": open_edx["issuer"],
        "Client ID": open_edx["client_id"],
        "Deployment IDs": open_edx["deployment_id"],
        "Public keyset URL": open_edx["keyset_url"],
        "Access token URL": open_edx["token_url"],
        "Authentication request URL": open_edx["oidc_callback"],
    }.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Register").click()
    expect(page.get_by_text("and read its keys")).to_be_visible()
    assert_accessible()

    page.goto(f"{unit}/ida?choose")
    frame = page.frame_locator("iframe")
    frame.locator("[value$='/exercise/batch-gd']").check()
    set_cookie = "(document.cookie = 'probe=1; SameSite=None; Secure', document.cookie)"
    assert page.frames[1].evaluate(set_cookie) == "", "third-party cookies are not blocked"
    frame.get_by_role("button", name="Add to Open edX").dblclick(delay=30)
    expect(frame.get_by_text("successfully saved")).to_be_visible()

    tab = open_from_frame(page, f"{unit}/ida")
    tab.get_by_role("button", name="Link my account").click()
    tab.get_by_label("In my section Spring term").check()
    tab.get_by_role("button", name="Connect").click()
    exercise = assignment_in(instructor.section, "exercise", "batch-gd")
    tab.wait_for_url(site + exercise.get_absolute_url())
    Context.objects.update(members_url=Context.objects.get().members_url + "?limit=2")  # Open edX pages if asked.
    sync_classes()
    assert set(Enrollment.objects.values_list("user__name", flat=True)) == {"Ida Instructor", "Ada", "Bo"}

    tab = open_from_frame(page, f"{unit}/ada")
    expect(tab.get_by_role("navigation", name="Account")).to_contain_text("Ada")
    submit(Enrollment.objects.get(user__name="Ada"), exercise, RIGHT)
    upkeep_until(lambda: gradebook.exists() and "ada 100.0" in gradebook.read_text())

    (tmp_path / "down").touch()
    submit(Enrollment.objects.get(user__name="Bo"), exercise, RIGHT)
    upkeep_until(Delivery.objects.filter(failures__gt=0).exists)
    sign_in(instructor)
    page.goto(f"{site}/sections/spring/lti/")
    expect(page.get_by_role("row", name="Bo Batch")).to_contain_text("503")
    assert_accessible()
    (tmp_path / "down").unlink()
    upkeep_until(lambda: "bo 100.0" in gradebook.read_text() and not Delivery.objects.exclude(due_at=None))
