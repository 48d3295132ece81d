import csv
import io
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from classroom.accounts.personal_data import why_not_erase
from classroom.models import Role, User, Work
from classroom.rosters.importing import apply
from classroom.rosters.reading import read_roster
from tests.classroom.visitors import act, add, copy_link, is_in, sign_up, teacher_of, use, visitor

PEOPLE = "/sections/spring/people/"


def test_dropping_keeps_work_and_restoring_lets_the_student_back(section, instructor, student, batch_gd):
    work, client = Work.objects.create(enrollment=student, assignment=batch_gd, score=1), visitor(student.user)
    act(instructor, student, "drop")
    assert not is_in(client, section)
    assert "Sam Student" in visitor(instructor.user).get(f"{PEOPLE}?show=dropped").text
    act(instructor, student, "restore")
    assert is_in(client, section)
    assert list(student.work.all()) == [work]
    assert list(student.changes.values_list("what", "made_by")) == [
        ("Restored", instructor.user_id),
        ("Dropped", instructor.user_id),
    ]


def test_the_last_instructor_cannot_step_down_until_there_is_another(instructor, student):
    assert act(instructor, instructor, "drop").status_code == 409
    assert act(instructor, instructor, "save", role=Role.ASSISTANT).status_code == 409
    act(instructor, student, "save", role=Role.INSTRUCTOR)
    assert student.changes.get().what == "Role: Student → Instructor"
    assert "Sam Student" in act(instructor, instructor, "drop").text
    assert "cannot undo" in act(instructor, instructor, "save", role=Role.ASSISTANT).text
    assert act(instructor, instructor, "drop", sure="")["Location"] == "/sections/"


def test_a_colleague_who_cannot_sign_in_does_not_let_the_last_instructor_go(instructor, enroll):
    add(instructor, "mistyped@example.org", Role.INSTRUCTOR)
    User.objects.filter(pk=enroll(Role.INSTRUCTOR).user_id).update(is_active=False)
    for form in ({}, {"sure": ""}):
        assert act(instructor, instructor, "drop", **form).status_code == 409
    assert "Leave the section" not in visitor(instructor.user).get(f"{PEOPLE}{instructor.pk}/").text
    assert "no instructor but" in why_not_erase(instructor.user)


def test_without_mail_a_student_of_two_sections_is_back_as_soon_as_they_are_restored(db):
    ida, max_ = teacher_of("ida"), teacher_of("max")
    client = sign_up(max_.section, "sam@example.org").client
    client.post(f"/join/{ida.section.join_code}/")
    place = ida.section.enrollments.get(role=Role.STUDENT)
    for action in ("drop", "drop", "restore"):
        act(ida, place, action)
    assert is_in(client, ida.section)


def test_restoring_does_not_admit_whoever_took_the_account_while_it_was_dropped(db):
    ida, max_ = teacher_of("ida"), teacher_of("max")
    at_max, at_ida = add(max_, "sam@example.org"), add(ida, "sam@example.org")
    act(ida, at_ida, "drop")
    holder = use(copy_link(max_, at_max)).client
    act(ida, at_ida, "restore")
    assert not is_in(holder, ida.section)


def test_the_list_finds_names_typed_without_their_accents(instructor, enroll):
    for query, name in [("jose", "José"), ("soren", "Søren")]:
        place = enroll(name=name)
        assert list(visitor(instructor.user).get(f"{PEOPLE}?q={query}").context["page"]) == [place]


def test_assistants_read_the_list_and_change_nothing(enroll, student):
    assistant = enroll(Role.ASSISTANT)
    client = visitor(assistant.user)
    assert "Sam Student" in client.get(PEOPLE).text
    pages = ["people", "people/roster", "people/invite", f"people/{assistant.pk}", "settings"]
    for page in [*pages, "settings/archive", "settings/copy", "settings/join-link"]:
        assert client.post(f"/sections/spring/{page}/").status_code == 403


def test_an_instructor_reaches_nobody_in_another_section(student):
    other = teacher_of("max")
    assert act(other, student, "drop").status_code == visitor(other.user).get(PEOPLE).status_code == 404


def test_the_list_is_searched_and_paged_in_a_fixed_number_of_queries(section, instructor):
    client = visitor(instructor.user)

    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(PEOPLE)
        return len(made)

    apply(section, read_roster("first@example.org"))
    queries()
    few = queries()
    apply(section, read_roster("\n".join(f"s{number:03}@example.org" for number in range(150))))
    assert queries() == few
    assert "s149@" in client.get(f"{PEOPLE}?page=2").text
    assert [each.user.email for each in client.get(f"{PEOPLE}?q=S007").context["page"]] == ["s007@example.org"]


def test_a_whole_classes_links_download_as_text_for_a_mail_merge(section, instructor):
    apply(section, read_roster("Name,Email\n=1+1,sam@example.org"))
    download = visitor(instructor.user).post(f"{PEOPLE}invite/").content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(download))
    assert not row["Name"].startswith("=")
    assert is_in(use(row["Link"]).client, section)


def test_a_page_left_open_does_not_give_back_a_role_that_a_colleague_took(instructor, enroll):
    assistant = enroll(Role.ASSISTANT)
    shown = visitor(instructor.user).get(f"{PEOPLE}{assistant.pk}/").text
    hidden = dict(re.findall(r'name="(initial-\w+)"(?: value="(.*?)")?', shown))
    act(instructor, assistant, "save", role=Role.STUDENT)
    act(instructor, assistant, "save", role=Role.ASSISTANT, group="Lab B", **hidden)
    assistant.refresh_from_db()
    assert (assistant.role, assistant.group) == (Role.STUDENT, "Lab B")
