import time
from urllib.parse import urlencode

import pytest

from gdcourse.lti import registering
from gdcourse.lti.models import Platform
from gdcourse.lti.syncing import sync_classes
from tests.gdcourse.lti.campus import CORE, GRADES, PLATFORM, TOOL, browser


@pytest.fixture
def link(campus):
    """The operator's link, as the platform opens it."""
    campus.platform.delete()
    query = {"openid_configuration": f"{campus.url}/configuration", "registration_token": "once"}
    return f"{registering.new_link()}?{urlencode(query)}"


def test_moodle_registers_itself_from_one_link_and_its_students_can_launch(campus, link, settings):
    campus.configuration["scopes_supported"] = [f"{GRADES}scope/score", "openid"]
    page = browser().get(link)
    assert "frame-ancestors *" in page["Content-Security-Policy"]
    assert not campus.paths

    last_steps = browser().post(link).text
    assert "Show in activity chooser" in last_steps and "Canvas" not in last_steps

    [asked] = campus.registrations
    assert (asked["scope"], asked["redirect_uris"]) == (f"{GRADES}scope/score", [f"{settings.SITE_URL}/lti/launch/"])
    assert [message["type"] for message in asked[TOOL]["messages"]] == ["LtiDeepLinkingRequest"]
    assert campus.launch("ada").status_code == 302
    assert "is not registered" in campus.launch("ada", changes={f"{CORE}deployment_id": "two"}).text


def test_canvas_gets_its_placements_and_may_launch_from_the_deployments_that_it_makes_later(campus, link):
    campus.configuration[PLATFORM]["product_family_code"] = "canvas"
    browser().post(link)
    tool = campus.registrations[0][TOOL]
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "public"
    assert "assignment_selection" in tool["messages"][0]["placements"]
    assert campus.launch("ada", changes={f"{CORE}deployment_id": "17:later"}).status_code == 302


def test_tokens_are_asked_of_the_authorization_server_that_the_platform_names(campus, link):
    campus.configuration["authorization_server"] = "https://tokens.invalid"
    browser().post(link)
    campus.launch("ada")
    sync_classes()
    assert campus.tokens


def test_a_link_works_once_even_after_its_platform_is_removed(campus, link):
    browser().post(link)
    registering.remove(Platform.objects.get())
    campus.registrations.clear()
    assert "has been used" in browser().post(link).text
    assert not campus.registrations


def test_a_link_that_is_old_or_made_up_asks_nothing_of_anybody(campus, link, monkeypatch):
    assert browser().post(link.replace("/register/", "/register/0")).status_code == 403
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "has expired" in browser().post(link).text
    assert not campus.paths


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"issuer": "https://other.invalid"}, "claims to be https://other.invalid"),
        ({"jwks_uri": "http://other.invalid/keys"}, "must start with https"),
        ({"token_endpoint": None}, "not what LTI describes"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(campus, link, changes, said):
    campus.configuration |= changes
    assert said in browser().post(link).text
    assert not campus.registrations and not Platform.objects.exists()


def test_a_link_still_works_after_the_platform_refused(campus, link):
    assert "token_already_used" in browser().post(link.replace("=once", "=stale")).text
    assert "Registered with Moodle" in browser().post(link).text
