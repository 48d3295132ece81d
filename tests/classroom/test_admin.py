import re

import pytest
from django.contrib import admin

from classroom.models import Section, User
from tests.classroom.visitors import PASSWORD, mailed_link, use, visitor, who

ACCOUNTS = "/admin/classroom/user/"
NEW = {"name": "Kim", "email": "Kim@Example.org", "can_teach": "on", "is_active": "on"}


@pytest.fixture
def operator(db):
    return User.objects.create_superuser("operator@example.org", PASSWORD, name="Olga")


@pytest.mark.parametrize("has_mail", [False, True])
def test_the_operator_makes_an_instructor_who_creates_a_section(operator, settings, has_mail):
    settings.HAS_MAIL = has_mail
    page = visitor(operator).post(f"{ACCOUNTS}add/", NEW, follow=True)
    kim = use(mailed_link("kim@example.org") if has_mail else re.search(r"<code>(.+?)</code>", page.text)[1]).client
    kim.post("/sections/", {"name": "Autumn", "course": "gradient-descent", "time_zone": "UTC"})
    assert Section.objects.get().enrollments.get().user.email == "kim@example.org"
    assert visitor(operator).get("/sections/autumn/people/").status_code == 404
    assert "already exists" in visitor(operator).post(f"{ACCOUNTS}add/", NEW).text


def test_the_admin_holds_accounts_alone(operator, student):
    assert list(admin.site._registry) == [User]
    for page in (f"{ACCOUNTS}?q=sam", f"{ACCOUNTS}{student.user_id}/change/"):
        assert "Sam Student" in visitor(operator).get(page).text
    assert visitor(operator).get(f"{ACCOUNTS}?enrollments__work__score=1").status_code == 400


def test_the_admin_has_no_sign_in_of_its_own_and_shuts_instructors_out(operator, instructor):
    response = visitor().post("/admin/login/", {"username": operator.email, "password": PASSWORD})
    assert response["Location"].startswith("/accounts/login/")
    assert who(response.client) is None
    assert visitor(instructor.user).post(f"{ACCOUNTS}{operator.pk}/link/", follow=True).status_code == 403


def test_an_operator_cannot_demote_or_erase_themselves(operator):
    client = visitor(operator)
    client.post(f"{ACCOUNTS}{operator.pk}/change/", {"name": "Renamed", "email": operator.email})
    client.post(f"{ACCOUNTS}{operator.pk}/delete/")
    assert User.objects.get(is_superuser=True, is_active=True).name == "Renamed"


def test_the_operator_unties_an_account_from_its_single_sign_on(operator, student):
    tie = student.user.socialaccount_set.create(provider="sso", uid="1")
    rows = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 1, "0-id": tie.pk, "0-user": student.user_id, "0-DELETE": "on"}
    client, page = visitor(operator), f"{ACCOUNTS}{student.user_id}/change/"
    assert "socialaccount_set-0-DELETE" in client.get(page).text
    client.post(page, NEW | {f"socialaccount_set-{name}": value for name, value in rows.items()})
    assert not student.user.socialaccount_set.exists()
