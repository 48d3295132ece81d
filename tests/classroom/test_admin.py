import re

import pytest
from django.apps import apps
from django.contrib import admin

from classroom.links import sign_in_link
from classroom.models import Section, User
from tests.classroom.visitors import (
    PASSWORD,
    act,
    add,
    mailed_link,
    sign_in,
    teacher_of,
    use,
    visitor,
    who,
)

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


def test_the_admin_holds_accounts_and_no_work(operator, student):
    assert set(filter(admin.site.is_registered, apps.get_models())) == {User, Section}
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


def test_the_operator_gives_a_section_that_lost_its_instructor_another(operator, section, instructor, student):
    client, page = visitor(operator), f"/admin/classroom/section/{section.pk}/change/"
    switched_off = client.post(f"{ACCOUNTS}{instructor.user_id}/change/", NEW | {"is_active": ""}, follow=True)
    assert "now has no instructor who can sign in" in switched_off.text
    assert "Nobody" in client.get("/admin/classroom/section/").text
    link = re.search(r"<code>(.+?)</code>", client.post(page, {"email": "new@example.org"}, follow=True).text)[1]
    assert use(link).client.get("/sections/spring/settings/").status_code == 200
    assert "cannot be deleted" in client.post(page, {"delete": ""}).text


def test_the_operator_deletes_a_section_with_nobody_in_it(operator, section):
    visitor(operator).post(f"/admin/classroom/section/{section.pk}/change/", {"delete": ""})
    assert not Section.objects.exists()


@pytest.mark.parametrize("password", [PASSWORD, None])
def test_an_address_that_the_operator_changes_must_be_confirmed_again(operator, settings, password):
    settings.HAS_MAIL = True
    kim = User.objects.create_user("old@example.org", password, email_verified=True)
    visitor(operator).post(f"{ACCOUNTS}{kim.pk}/change/", NEW)
    assert not User.objects.get(email="kim@example.org").email_verified
    visitor().post("/accounts/password/reset/", {"email": "kim@example.org"})
    use(mailed_link("kim@example.org"))
    assert User.objects.get(email="kim@example.org").email_verified


def test_an_instructor_is_told_the_real_reason_once_the_operator_has_reset_a_password(db):
    ida = teacher_of("ida")
    place = add(ida, "sam@example.org")
    use(sign_in_link(place.user))
    assert "a new password from the operator" in act(ida, place, "link").text


def test_a_switched_off_account_is_told_so_but_a_guesser_is_not(db):
    sam = User.objects.create_user("sam@example.org", PASSWORD, is_active=False)
    assert "switched off" in sign_in(sam.email).text
    assert "switched off" in use(sign_in_link(sam)).text
    assert "do not match" in sign_in(sam.email, "a guess").text


def test_accounts_are_found_without_their_accents(operator, enroll):
    enroll(name="Søren")
    assert "1 result" in visitor(operator).get(f"{ACCOUNTS}?q=soren").text
