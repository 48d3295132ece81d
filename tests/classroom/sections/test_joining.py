import pytest

from classroom.models import Role, Section, User
from tests.classroom.visitors import PASSWORD, act, add, is_in, sign_up, teacher_of, visitor

SAM = "sam@example.org"


@pytest.mark.parametrize(("sent", "kept"), [("Asia/Tokyo", "Asia/Tokyo"), ("../../etc/passwd", "")])
def test_a_student_signs_up_through_the_join_link_with_their_browsers_zone(section, sent, kept):
    client = visitor()
    form = {"name": " Sam\nLee ", "email": "Sam@Example.org", "password": PASSWORD, "time_zone": sent, "role": 3}
    assert client.post(f"/join/{section.join_code}/", form)["Location"] == "/sections/spring/"
    place = section.enrollments.get()
    assert (place.role, place.user.email, place.user.name, place.user.time_zone) == (Role.STUDENT, SAM, "Sam Lee", kept)
    assert is_in(client, section)


def test_somebody_with_an_account_joins_only_by_pressing_the_button(section):
    client = sign_up(teacher_of("max").section, SAM).client
    client.get(f"/join/{section.join_code}/")
    assert not is_in(client, section)
    client.post(f"/join/{section.join_code}/")
    assert is_in(client, section)


def test_a_closed_replaced_or_archived_link_admits_nobody(section, instructor):
    client = visitor(instructor.user)
    Section.objects.update(join_open=False)
    assert sign_up(section, SAM).status_code == 403
    Section.objects.update(join_open=True)
    client.post("/sections/spring/settings/join-link/")
    assert sign_up(section, SAM).status_code == 404
    client.post("/sections/spring/settings/archive/")
    assert sign_up(Section.objects.get(), SAM).status_code == 403
    assert not User.objects.filter(email=SAM).exists()


def test_a_link_limited_to_a_domain_admits_it_and_its_subdomains_alone(section, instructor):
    Section.objects.update(join_domain="example.org")
    tried = ["a@example.org", "b@mail.example.org", "c@badexample.org", "d@example.org.test", "example.org@e.test"]
    assert [sign_up(section, email).status_code for email in tried] == [302, 302, 200, 200, 200]
    outsider = visitor(User.objects.create_user("f@example.com", PASSWORD))
    assert outsider.post(f"/join/{section.join_code}/").status_code == 403
    assert "but not that it is the typist" in visitor(instructor.user).get("/sections/spring/settings/").text


def test_with_a_mail_server_a_limited_link_takes_no_merely_typed_address(section, settings):
    client = sign_up(teacher_of("max").section, SAM).client
    Section.objects.update(join_domain="example.org")
    settings.HAS_MAIL = True
    assert client.post(f"/join/{section.join_code}/").status_code == 403


def test_the_join_link_gives_no_rostered_place_to_an_address_typed_elsewhere(section, instructor):
    client = sign_up(teacher_of("max").section, SAM).client
    assert add(instructor, SAM).on_hold
    assert "your own link" in client.post(f"/join/{section.join_code}/").text
    assert not is_in(client, section)


def test_a_dropped_student_cannot_join_again(section, instructor):
    client = sign_up(section, SAM).client
    act(instructor, section.enrollments.get(user__email=SAM), "drop")
    assert client.post(f"/join/{section.join_code}/").status_code == 403
    assert not is_in(client, section)
