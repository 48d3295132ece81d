from click.testing import CliRunner
from django.test import Client

from gdcourse.api.models import Token
from gdcourse.api.tokens import new_token
from gdcourse.cli import main

PAGE = "/accounts/tokens/"


def status_with(token):
    return Client().get("/api/sections", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_is_shown_once_is_stored_hashed_and_works_until_its_owner_revokes_it(client_for, student, enroll):
    browser = client_for(student)
    secret = browser.post(PAGE, {"name": "Laptop"}).context["secret"]
    assert secret not in browser.get(PAGE).text
    assert secret not in str(list(Token.objects.values()))
    revoke = f"{PAGE}{Token.objects.get().pk}/revoke/"

    assert client_for(enroll()).post(revoke).status_code == 404
    assert status_with(secret) == 200
    browser.post(revoke)
    assert status_with(secret) == 401


def test_neither_a_browser_session_nor_a_closed_account_opens_the_api(client_for, student):
    assert client_for(student).get("/api/sections").status_code == 401
    secret = new_token(student.user, "Laptop")
    student.user.is_active = False
    student.user.save()
    assert status_with(secret) == 401


def test_the_command_prints_a_working_token_alone(student):
    printed = CliRunner().invoke(main, ["token", student.user.email.upper()]).stdout
    assert status_with(printed.removesuffix("\n")) == 200
    unknown = CliRunner().invoke(main, ["token", "nobody@example.org"])
    assert (unknown.exit_code, unknown.stdout) == (1, "")
    assert "nobody@example.org" in unknown.stderr
