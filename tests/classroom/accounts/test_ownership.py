"""Nobody gets somebody else's account or place, on a site with no mail server."""

import pytest
from click.testing import CliRunner

from classroom.links import sign_in_link
from classroom.models import Role, User, Work
from gdcourse.cli import main
from tests.classroom.visitors import (
    PASSWORD,
    act,
    add,
    copy_link,
    is_in,
    sign_in,
    sign_up,
    teacher_of,
    use,
    visitor,
    who,
)

SAM = "sam@example.org"


@pytest.fixture
def ida(db):
    return teacher_of("ida")


@pytest.fixture
def max_(db):
    return teacher_of("max")


def test_an_instructor_invites_a_student_and_later_resets_their_password(ida):
    place = add(ida, SAM)
    link = copy_link(ida, place)
    first = use(link).client
    assert is_in(first, ida.section)
    assert use(link).status_code == 410
    use(copy_link(ida, place), "a newer phrase")
    assert who(first) is None
    assert sign_in(SAM, "a newer phrase").status_code == 302


def test_typing_a_rostered_address_at_any_join_link_gives_nothing(ida, max_):
    add(ida, SAM)
    for section in (ida.section, max_.section):
        response = sign_up(section, SAM.upper())
        assert "ask your instructor" in response.text
        assert who(response.client) is None
    assert User.objects.get(email=SAM).is_unclaimed


def test_the_owner_of_an_address_that_a_classmate_took_gets_it_without_their_work(ida, max_):
    classmate = sign_up(ida.section, SAM).client
    ida.section.enrollments.filter(user__email=SAM).update(student_id="17")
    taken = ida.section.enrollments.get(user__email=SAM)
    Work.objects.create(enrollment=taken, assignment=ida.section.assignments.first())
    assert act(ida, add(ida, max_.user.email), "free").status_code == 403

    act(ida, taken, "free")
    own = ida.section.enrollments.get(student_id="17")
    assert who(use(copy_link(ida, own)).client) == SAM and who(classmate) is None
    assert not own.work.exists() and Work.objects.get().enrollment.dropped
    assert act(ida, taken, "free").status_code == 403


@pytest.mark.parametrize("victim", ["instructor", "operator", "rostered", "invited", "joined", "dropped", "platform"])
def test_adding_somebody_elses_address_gives_no_link_that_opens_their_account(ida, max_, victim):
    email = ida.user.email if victim == "instructor" else SAM
    if victim == "operator":
        User.objects.create_superuser(SAM, PASSWORD)
    elif victim in ("rostered", "dropped"):
        place = add(ida, SAM)
        if victim == "dropped":
            act(ida, place, "drop")
    elif victim == "invited":
        use(copy_link(ida, add(ida, SAM)))
    elif victim == "joined":
        sign_up(ida.section, SAM)
    elif victim == "platform":
        User.objects.create_user(SAM, name="Listed by a platform, and yet to launch")
    before = User.objects.get(email=email).password
    place = add(max_, email)
    download = visitor(max_.user).post("/sections/max/people/invite/").text
    assert "/link/" not in download + (copy_link(max_, place) or "")
    if link := copy_link(max_, place):
        assert who(use(link).client) is None
        assert visitor(max_.user).post(link).status_code == 403
    assert User.objects.get(email=email).password == before


@pytest.mark.parametrize("claims", ["before", "after"])
def test_rostering_an_address_first_wins_no_place_in_the_section_that_rosters_it_later(ida, max_, claims):
    link = copy_link(max_, add(max_, SAM))
    if claims == "before":
        impostor, place = use(link).client, add(ida, SAM)
    else:
        place, impostor = add(ida, SAM), use(link).client
    assert not is_in(impostor, ida.section)
    act(ida, place, "drop")
    act(ida, place, "restore")
    assert not is_in(impostor, ida.section)


def test_a_student_of_two_instructors_accepts_the_second_and_then_neither_can_reset_them(ida, max_):
    first = add(ida, SAM)
    sam = use(copy_link(ida, first)).client
    copied_earlier = copy_link(ida, first)
    second = add(max_, SAM)
    invitation = copy_link(max_, second)
    sam.get(invitation)
    assert not is_in(sam, max_.section)
    sam.post(invitation)
    assert is_in(sam, max_.section)
    assert copy_link(ida, first) is copy_link(max_, second) is None
    assert use(copied_earlier).status_code == 410


def test_squatting_the_address_of_a_future_assistant_wins_no_place_on_the_staff(ida, max_):
    squatter = sign_up(max_.section, SAM).client
    add(ida, SAM, Role.ASSISTANT)
    assert squatter.post(f"/join/{ida.section.join_code}/").status_code == 403
    assert not is_in(squatter, ida.section)


def test_adding_staff_never_promotes_a_student_who_typed_that_address(ida):
    sign_up(ida.section, SAM)
    assert add(ida, SAM, Role.INSTRUCTOR).role == Role.STUDENT


def test_the_operator_hands_a_squatted_account_to_its_owner(ida, max_):
    squatter = sign_up(max_.section, SAM).client
    token = CliRunner().invoke(main, ["token", SAM]).stdout.strip()
    as_squatter = {"Authorization": f"Bearer {token}"}
    assert visitor().get("/api/sections", headers=as_squatter).status_code == 200
    add(ida, SAM)
    owner = use(sign_in_link(User.objects.get(email=SAM)), "the owner's own").client
    assert is_in(owner, ida.section)
    assert who(squatter) is None
    assert sign_in(SAM).status_code == 200
    assert visitor().get("/api/sections", headers=as_squatter).status_code == 401
    assert copy_link(max_, max_.section.enrollments.get(user__email=SAM)) is None


def test_nobody_resets_a_fellow_instructor_or_somebody_who_now_teaches(ida):
    colleague = add(ida, "kim@example.org", Role.INSTRUCTOR)
    use(copy_link(ida, colleague))
    assert copy_link(ida, colleague) is None
    student = add(ida, SAM)
    link = copy_link(ida, student)
    User.objects.filter(email=SAM).update(can_teach=True)
    assert use(link).status_code == 410


def test_links_die_with_their_copiers_place_and_assistants_get_none(ida):
    colleague, student = add(ida, "kim@example.org", Role.INSTRUCTOR), add(ida, SAM)
    link = copy_link(colleague, student)
    act(ida, colleague, "save", role=Role.ASSISTANT)
    assert use(link).status_code == 410
    assert act(colleague, student, "link").status_code == 403


def test_staff_get_no_link_to_their_own_student_from_a_platform(ida):
    for email in (None, SAM):
        place = ida.section.enrollments.create(user=User.objects.create_user(email, name="Lee"))
        assert act(ida, place, "link").status_code == 403
