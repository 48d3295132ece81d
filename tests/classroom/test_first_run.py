from classroom.first_run import setup_link
from classroom.models import Role, User
from tests.classroom.visitors import PASSWORD, sign_in, visitor, who

FORM = {
    "name": "Ida",
    "email": "Ida@Example.org",
    "password": PASSWORD,
    "section-name": "Spring term",
    "section-course": "gradient-descent",
    "section-time_zone": "Europe/Berlin",
}


def test_the_printed_link_makes_an_operator_and_a_section_and_leads_to_its_join_link(db):
    link, client = setup_link(), visitor()
    assert client.get(link).status_code == 200
    page = client.post(link, FORM, follow=True)
    place = User.objects.get(email="ida@example.org", is_superuser=True, can_teach=True).enrollments.get()
    assert (place.role, place.section.slug, place.section.time_zone) == (
        Role.INSTRUCTOR,
        "spring-term",
        "Europe/Berlin",
    )
    assert f"/join/{place.section.join_code}/" in page.text
    assert sign_in("IDA@example.org").status_code == 302
    assert setup_link() is None
    assert visitor().post(link, FORM | {"email": "late@example.org"}).status_code == 410


def test_nobody_sets_the_site_up_without_the_link(db):
    assert visitor().post("/setup/1.abc.def/", FORM).status_code == 410
    assert not User.objects.exists()


def test_the_link_still_works_when_sections_and_accounts_came_first(instructor):
    earlier, client = visitor(instructor.user), visitor()
    client.post(setup_link(), FORM | {"email": instructor.user.email, "section-name": "Spring"})
    assert who(client) == instructor.user.email
    assert who(earlier) is None
    assert sorted(instructor.user.enrollments.values_list("section__slug", flat=True)) == ["spring", "spring-2"]


def test_a_weak_password_creates_nothing(db):
    assert "too common" in visitor().post(setup_link(), FORM | {"password": "password123"}).text
    assert not User.objects.exists()
