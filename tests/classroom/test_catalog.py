import shutil
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from classroom import catalog
from classroom.changes import change_rules
from classroom.gradebook import grade_rows
from classroom.lowering import NeedsConfirmation
from classroom.models import Assignment, Section, Work
from classroom.refusals import Refused
from classroom.work import start_work


@pytest.fixture
def exercises(course_copy, monkeypatch):
    monkeypatch.setattr(catalog, "REREAD_SECONDS", 1e-9)
    return course_copy / "exercises"


def grades_in(name, *students, now=None):
    catalog.follow_course(students[0].section)
    assignments = [each for each in catalog.assignments_of(students[0].section) if each.name == name]
    return [
        (cell.grade.state, cell.grade.points, cell.possible)
        for row in grade_rows(students, assignments, now=now)
        for cell in row.cells
    ]


def test_a_removed_exercise_stays_in_everybodys_total_until_staff_confirm(
    exercises, enroll, instructor, batch_gd, client_for
):
    def totals():
        return [(row.earned, row.possible) for row in grade_rows(both, catalog.assignments_of(batch_gd.section))]

    both = enroll(), enroll()
    Work.objects.create(enrollment=both[0], assignment=batch_gd, score=0.5)
    batch_gd.due_at = timezone.now() + timedelta(days=1)
    batch_gd.save()
    before = totals()
    shutil.rmtree(exercises / "batch-gd")
    later = batch_gd.due_at + timedelta(days=1)
    assert grades_in("batch-gd", *both, now=later) == [("graded", 5, 10), ("not-started", None, 10)]
    assert totals() == before

    staff = client_for(instructor)
    assert "has left the course, and is still in everybody's total" in staff.get("/sections/spring/").text
    with pytest.raises(NeedsConfirmation, match=f"{both[0]} in .*, 5/10 → 5/10 .not counted") as question:
        change_rules(instructor, [batch_gd], "Gone", published=False)
    change_rules(instructor, [batch_gd], "Gone", question.value.token, published=False)
    assert totals() == [(0, before[0][1] - 10)] * 2
    assert "has left the course" not in staff.get("/sections/spring/").text


@pytest.mark.parametrize(("days_away", "is_published"), [(0, True), (2, False)])
def test_a_removed_exercise_that_no_student_did_leaves_the_gradebook_until_it_is_back(
    exercises, student, instructor, batch_gd, days_away, is_published
):
    Work.objects.create(enrollment=instructor, assignment=batch_gd, score=1)
    away = (exercises / "batch-gd").rename(exercises.parent / "_away")
    assert not grades_in("batch-gd", student)
    Assignment.objects.filter(pk=batch_gd.pk).update(removed_at=timezone.now() - timedelta(days=days_away))
    away.rename(exercises / "batch-gd")
    catalog.follow_courses()
    assert batch_gd in catalog.assignments_for(instructor)
    assert (batch_gd in catalog.assignments_for(student)) == is_published


def test_other_edits_to_the_course_move_no_grade(exercises, student, batch_gd, monkeypatch):
    Work.objects.create(enrollment=student, assignment=batch_gd, score=0.5)
    before = [grades_in(name, student) for name in ("batch-gd", "momentum")]
    monkeypatch.setitem(catalog.DEFAULT_POINTS, "exercise", 2)
    for lesson in exercises.parent.glob("lessons/*.md"):
        text = lesson.read_text().replace("::exercise momentum optional", "::exercise momentum")
        lesson.write_text(text.replace("::exercise batch-gd", "::exercise batch-gd optional"))
    assert catalog.courses()["gradient-descent"].find("exercise", "batch-gd").optional
    assert [grades_in(name, student) for name in ("batch-gd", "momentum")] == before


def test_grades_and_rules_follow_a_renamed_exercise(exercises, student, batch_gd):
    Work.objects.create(enrollment=student, assignment=batch_gd, score=0.5)
    batch_gd.points = 30
    batch_gd.save()
    (exercises / "batch-gd").rename(exercises / "descent")
    catalog.follow_courses()
    with (exercises.parent / "course.toml").open("a") as file:
        file.write('\n[renamed]\nbatch-gd = "descent"\n')
    assert grades_in("descent", student) == [("graded", 15, 30)]
    assert not grades_in("batch-gd", student)


def test_an_archived_section_keeps_the_activities_that_it_had(exercises, student, section, batch_gd):
    section.archived_at = timezone.now()
    section.save()
    shutil.rmtree(exercises / "batch-gd")
    assert grades_in("batch-gd", student) == [("not-started", None, 10)]


def test_what_joins_the_course_later_is_kept_from_students_and_the_public(exercises, student, instructor, section):
    possible = grade_rows([student], catalog.assignments_of(section))[0].possible
    shutil.copytree(exercises / "batch-gd", exercises / "final-exam")
    course = catalog.courses()[section.course]
    assert not catalog.course_for(course, None).find("exercise", "final-exam")
    catalog.follow_courses()

    exam = catalog.assignment_for(instructor, "exercise", "final-exam")

    assert grade_rows([student], catalog.assignments_for(instructor))[0].possible == possible
    assert exam not in catalog.assignments_of(section)
    for reach in (lambda: catalog.assignment_for(student, "exercise", exam.name), lambda: start_work(student, exam)):
        with pytest.raises(Refused):
            reach()

    def readers():
        return [
            bool(catalog.course_for(course, each).find("exercise", exam.name)) for each in (None, student, instructor)
        ]

    next_term = Section.objects.create(slug="autumn", course=section.course)
    assert catalog.assignment_in(next_term, "exercise", exam.name)
    assert readers() == [False, False, True]
    section.assignments.update(published=True)
    assert readers() == [True, True, True]


def test_reading_a_sections_assignments_writes_nothing(exercises, section, django_assert_num_queries):
    shutil.rmtree(exercises / "batch-gd")
    with django_assert_num_queries(1):
        catalog.assignments_of(section)


def test_an_upgrade_lowers_no_total_that_holds_a_removed_exercise(student, enroll, section):
    now, both = timezone.now(), [student, enroll()]
    for name, due_at in {"open": None, "closed": now - timedelta(days=1)}.items():
        gone = Assignment.objects.create(section=section, kind="exercise", name=name, due_at=due_at, removed_at=now)
        Work.objects.create(enrollment=student, assignment=gone, created_at=now - timedelta(days=2), score=0.5)
    migration = import_module("classroom.migrations.0006_delayed_work")
    migration.keep_removed_activities_from_lowering_totals(apps, connection.schema_editor())
    rows = grade_rows(both, catalog.assignments_of(section)[-2:])
    assert [(row.earned, row.possible) for row in rows] == [(10, 10), (0, 10)]
