import csv
import io
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from classroom.models import Role, Work
from classroom.rosters.importing import apply
from classroom.rosters.reading import read_roster
from tests.classroom.visitors import act, is_in, teacher_of, use, visitor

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
    assert act(instructor, instructor, "drop")["Location"] == "/sections/"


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
