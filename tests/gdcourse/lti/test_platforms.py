import pytest
from django.urls import reverse

from gdcourse.lti.models import Platform

PAGE = "/lti/platforms/"


@pytest.fixture
def operator(instructor, client_for):
    instructor.user.is_superuser = True
    instructor.user.save()
    return client_for(instructor)


def details(campus, **changes):
    urls = {f"{name}_url": f"{campus.url}/{name}" for name in ("auth", "token", "keys")}
    return {"name": "Second", "issuer": campus.url, "client_id": " 2 ", "deployments": "a, b\r\n", **urls, **changes}


def test_only_the_operator_registers_platforms(campus, instructor, client_for):
    assert client_for(instructor).post(PAGE, details(campus)).status_code == 403
    assert Platform.objects.count() == 1


def test_the_operator_registers_corrects_and_removes_a_platform(campus, operator):
    mistyped = details(campus, keys_url=f"{campus.url}/key")
    campus.meddle = lambda path, _: path == "/key" and (404, "", {})
    assert "its keys could not be read" in operator.post(PAGE, mistyped, follow=True).text
    platform = Platform.objects.get(client_id="2", deployments="a\nb")
    page = reverse("lti-platform", args=[platform.pk])
    assert "and read its keys" in operator.post(page, details(campus), follow=True).text
    operator.post(page, {"remove": ""})
    assert list(Platform.objects.registered()) == [campus.platform]


@pytest.mark.parametrize(
    ("changes", "said"),
    [({"client_id": "tool"}, "already exists"), ({"token_url": "http://campus.example.org/"}, "must start with https")],
)
def test_a_wrong_registration_is_explained(campus, operator, changes, said):
    assert said in operator.post(PAGE, details(campus, **changes)).text


def test_what_the_operator_pastes_names_this_site_and_no_private_key(campus, operator, settings):
    settings.SITE_URL = "https://course.example.org"
    assert "https://course.example.org/lti/canvas.json" in operator.get(PAGE).text
    assert "https://course.example.org/lti/links/" in operator.get(PAGE, {"for": "moodle"}).text
    assert operator.get("/lti/canvas.json").json()["public_jwk_url"] == "https://course.example.org/lti/keys.json"
    [key] = operator.get("/lti/keys.json").json()["keys"]
    assert key.keys() == {"kty", "kid", "n", "e", "alg", "use"}


def test_moodles_steps_put_the_tool_in_the_activity_chooser(operator):
    assert (
        "Show in activity chooser"
        in operator.get(f"{PAGE}?for=moodle").text.partition("Supports Deep Linking")[0][-200:]
    )
