from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from classroom.catalog import assignment_in, assignments_of
from classroom.gradebook import MANY, grade_rows, own_cell
from classroom.histories import class_cells
from classroom.models import Adjustment, HandMark, Work

NOW, DAY = timezone.now(), timedelta(days=1)


@pytest.mark.parametrize("many", [10, MANY])
def test_a_whole_class_gets_the_grades_that_its_students_get_one_by_one(section, enroll, monkeypatch, many):
    monkeypatch.setattr("classroom.gradebook.MANY", many)
    random = Random(0)
    students, assignments = [enroll() for _ in range(20)], assignments_of(section)
    for number, each in enumerate(assignments):
        each.points, each.policy = 10, ["best", "latest"][number % 2]
        each.due_at = [NOW - 5 * DAY, None][number // 2 % 2]
        each.closes_at = [NOW - 3 * DAY, None][number // 4 % 2]
        each.penalty_percent = [15, None][number // 8 % 2]
        each.grace_minutes = random.choice([0, 600])
        each.time_limit_minutes, each.rubric_points = random.choice([None, None, 600]), random.choice([0, 0, 4])
        each.marks_released_at = NOW
        each.save()
        for student in random.sample(students, 5):
            times = {name: NOW - random.randrange(8) * DAY for name in ("extended_to", "started_at")}
            Adjustment.objects.create(assignment=each, enrollment=student, **times)
    students[0].extra_days = 2
    students[0].save()
    work = Work.objects.bulk_create(
        Work(
            enrollment=random.choice(students),
            assignment=random.choice(assignments),
            created_at=NOW - step / 200 * DAY,
            score=(score := random.choice([None, 0, 0, 1 / 3, 0.5, 0.5001, 1])),
            uses_attempt=bool(score) or random.random() < 0.6,
            only_raises=random.random() < 0.1,
            is_practice=random.random() < 0.05,
            is_written_answer=random.random() < 0.2,
        )
        for step in range(1600, 0, -1)
    )
    HandMark.objects.bulk_create(
        (HandMark(assignment=each.assignment, enrollment=each.enrollment, work=each, points=3) for each in work[:200]),
        ignore_conflicts=True,
    )

    together = grade_rows(students, assignments, now=NOW)

    assert together == [grade_rows([each], assignments, now=NOW)[0] for each in students]
    assert {cell.grade.state for row in together for cell in row.cells} >= {"graded", "late", "waiting", "missing"}
    by_history = class_cells([each.pk for each in students], assignments)
    for student, cells in together:
        theirs = [each for each in work if each.enrollment is student and not each.is_practice]
        for cell, same in zip(cells, by_history[student.pk], strict=True):
            ids = [each.pk for each in theirs if each.assignment is cell.assignment]
            assert same.grade == cell.grade._replace(work_id=cell.grade.work_id and ids.index(cell.grade.work_id) + 1)


def test_excused_optional_and_unpublished_work_leaves_the_denominator(section, student):
    required, optional, excused, unpublished = assignments = [
        assignment_in(section, "exercise", name) for name in ("batch-gd", "momentum", "parabola", "stability")
    ]
    unpublished.published = False
    for each in (required, optional, excused):
        Work.objects.create(enrollment=student, assignment=each, score=0.6)
    Adjustment.objects.create(enrollment=student, assignment=excused, excused=True)

    [row] = grade_rows([student], assignments)

    assert (row.earned, row.possible, row.percent) == (12, 10, 120)


def test_staff_preview_work_counts_after_the_class_has_closed(instructor, batch_gd):
    batch_gd.due_at = NOW - DAY
    assert own_cell(instructor, batch_gd).grade.state == "not-started"
    Work.objects.create(enrollment=instructor, assignment=batch_gd, score=1)
    assert own_cell(instructor, batch_gd).grade.points == 10


@pytest.mark.parametrize("override", [None, 3])
def test_a_tests_marks_are_held_until_the_last_extension_ends(section, student, enroll, override):
    test = assignment_in(section, "quiz", "gradient-descent")
    test.is_test, test.due_at = True, NOW
    Work.objects.create(enrollment=student, assignment=test, created_at=NOW - DAY, score=0.75)
    Adjustment.objects.create(enrollment=student, assignment=test, override_points=override)
    Adjustment.objects.create(enrollment=enroll(), assignment=test, extended_to=NOW + 2 * DAY)

    def seen(days):
        [row] = grade_rows([student], [test], for_students=True, now=NOW + days * DAY)
        return row.cells[0].grade.points, row.earned, row.possible

    assert seen(1) == (None, 0, 0)
    assert seen(3) == (3, 3, 4)


def test_an_extension_lifts_the_penalty_for_its_student_alone(student, enroll, batch_gd):
    batch_gd.due_at, batch_gd.penalty_percent = NOW - 2 * DAY, 10
    students = [student, enroll()]
    for each in students:
        Work.objects.create(enrollment=each, assignment=batch_gd, created_at=NOW, score=1)
    Adjustment.objects.create(enrollment=student, assignment=batch_gd, extended_to=NOW)
    assert [row.earned for row in grade_rows(students, [batch_gd])] == [10, 8]
