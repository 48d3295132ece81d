import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from benchmarks.big_class import fill, staff_pages
from classroom.catalog import assignment_in
from classroom.models import Adjustment, Section, Work
from exercises.models import Grading
from exercises.queue import drain
from exercises.submitting import submit
from gdcourse.dashboard.views.gradebook import PER_PAGE
from quizzes.attempts import answer, current_attempt
from tests.samples import HALF_GRADIENT, RIGHT

GRADEBOOK, NOW, DAY = "/sections/spring/gradebook/", timezone.now(), timedelta(days=1)


def listed(client, **filters):
    _preview, *rows = client.get(GRADEBOOK, filters).context["rows"]
    return [str(row.enrollment) for row, _ in rows]


def test_staff_search_filter_and_sort_by_the_address_alone(staff, enroll, batch_gd):
    for name, group, score in [("Đức", "A", 0.2), ("Émile", "B", 1), ("Zoe", "A", 0.5), ("ana", "B", None)]:
        Work.objects.create(enrollment=enroll(name=name, group=group), assignment=batch_gd, score=score)
    enroll(name="Gone", dropped=True)
    enroll(name="Invited", dropped=True, on_hold=True)

    assert listed(staff) == listed(staff, sort="nonsense", page="-7") == ["ana", "Đức", "Émile", "Zoe"]
    assert listed(staff, q="DUC") == ["Đức"]
    assert listed(staff, sort="-total") == ["Émile", "Zoe", "Đức", "ana"]
    assert listed(staff, group="A", sort=-batch_gd.pk) == ["Zoe", "Đức"]
    assert listed(staff, show="waiting") == ["ana"]
    assert listed(staff, show="dropped") == ["Gone"]


def test_sorting_by_total_looks_beyond_the_first_page(staff, enroll, batch_gd):
    for _ in range(PER_PAGE):
        enroll()
    Work.objects.create(enrollment=enroll(name="Zoe"), assignment=batch_gd, score=1)
    assert listed(staff, page=2) == listed(staff, sort="-total")[:1] == ["Zoe"]


def test_each_state_reads_differently_without_its_colour(staff, enroll, batch_gd):
    batch_gd.due_at, batch_gd.penalty_percent, batch_gd.closes_at = NOW - 3 * DAY, 100, NOW - DAY
    batch_gd.save()
    for score, days_ago in [(None, 4), (0, 4), (1, 2)]:
        Work.objects.create(enrollment=enroll(), assignment=batch_gd, score=score, created_at=NOW - days_ago * DAY)
    for adjusted in [{"excused": True}, {"override_points": 0}, {"extended_to": NOW + DAY}, {}]:
        Adjustment.objects.create(enrollment=enroll(), assignment=batch_gd, **adjusted)

    _preview, *cells = re.findall(rf'gradebook/\d+/{batch_gd.pk}/">(.*?)</a>', staff.get(GRADEBOOK).text)

    assert list(map(strip_tags, cells)) == [
        "waiting",
        "0",
        "0 late",
        "excused",
        "0 override",
        "–not started",
        "0 missing",
    ]


def test_a_cell_shows_each_submission_its_report_and_what_changed(staff, student, batch_gd):
    first = submit(student, batch_gd, HALF_GRADIENT + "# <script>\n")
    submit(student, batch_gd, RIGHT)
    drain()
    cell = f"{GRADEBOOK}{student.pk}/{batch_gd.pk}/"

    page = staff.get(cell)

    assert [(each.number, each.outcome, each.result.counts) for each in page.context["history"]] == [
        (2, "passed", True),
        (1, "failed", False),
    ]
    changed = [line[:24] for kind, line in page.context["shown"].difference if kind in ("added", "removed")]
    assert changed == ["-        grad = 1 / len(", "+        grad = 2 / len(", "-# <script>"]
    assert "# <script>" not in page.text
    assert staff.get(cell, {"work": first.submission_id}).context["shown"].grading == first


def test_a_quizs_cell_has_one_line_for_an_attempt(staff, student, section):
    quiz = assignment_in(section, "quiz", "gradient-descent")
    attempt = current_attempt(student, quiz)
    for position, asked in enumerate(attempt.questions):
        choice = next(place for place, each in enumerate(asked.options) if each.right == (position < 3))
        answer(student, quiz, attempt, position, [str(choice)])

    [entry] = staff.get(f"{GRADEBOOK}{student.pk}/{quiz.pk}/").context["history"]

    assert (entry.work.score, entry.result.counts) == (0.75, True)


def test_staff_see_who_was_graded_by_an_earlier_version(staff, enroll, batch_gd):
    earlier = submit(enroll(name="Early Bird"), batch_gd, RIGHT)
    submit(enroll(name="Night Owl"), batch_gd, RIGHT)
    drain()
    assert "An exercise has changed" not in staff.get(GRADEBOOK).text

    Grading.objects.filter(pk=earlier.pk).update(exercise_hash="earlier")

    assert staff.get(GRADEBOOK).text.count('aria-label="graded by an earlier version"') == 1
    assert "1 student<" in staff.get("/sections/spring/regrade/").text
    page = staff.get(f"/sections/spring/regrade/{batch_gd.pk}/").text
    assert "Early Bird" in page and "Night Owl" not in page


@pytest.mark.parametrize("page", ["gradebook/{student}/", "gradebook/{student}/{own}/", "log/{student}/"])
def test_another_sections_student_is_not_found(staff, enroll, batch_gd, page):
    outsider = enroll(section=Section.objects.create(slug="other", course="gradient-descent"))
    assert staff.get("/sections/spring/" + page.format(student=outsider.pk, own=batch_gd.pk)).status_code == 404


def test_a_bigger_class_takes_no_more_queries(staff, section):
    def queries():
        counts = {}
        # The search for copies takes one more if it finds any.
        for name, address, _ in (each for each in staff_pages(section) if each[0] != "Similar code"):
            with CaptureQueriesContext(connection) as captured:
                assert staff.get(address).status_code == 200
            counts[name] = len(captured)
        return counts

    section.assignments.filter(name="regressor-class").update(published=False)  # scikit-learn is slow to load.
    fill(section, 6)
    few = queries()
    fill(section, 6)
    assert queries() == few


def test_staff_find_who_has_not_started_and_get_all_their_addresses(staff, enroll, section, batch_gd):
    idle = [enroll() for _ in range(PER_PAGE + 1)]
    Work.objects.create(enrollment=idle[0], assignment=assignment_in(section, "exercise", "parabola"), score=1)
    Work.objects.create(enrollment=enroll(name="Søren Busy"), assignment=batch_gd, score=0.5)
    Adjustment.objects.create(enrollment=enroll(), assignment=batch_gd, excused=True)

    page = staff.get(GRADEBOOK, {"show": "not-started", "activity": batch_gd.pk})

    assert sorted(page.context["addresses"]) == sorted(each.user.email for each in idle)
    assert listed(staff, show="short", activity=batch_gd.pk) == listed(staff, q="soren") == ["Søren Busy"]


def test_a_quiz_attempt_that_ran_past_the_closing_time_shows_the_score_that_counts(staff, student, section):
    quiz = assignment_in(section, "quiz", "gradient-descent")
    section.assignments.filter(pk=quiz.pk).update(due_at=NOW - DAY)
    for score, days_ago in [(0.25, 2), (0.5, 0)]:
        Work.objects.create(enrollment=student, assignment=quiz, score=score, created_at=NOW - days_ago * DAY)

    [entry] = staff.get(f"{GRADEBOOK}{student.pk}/{quiz.pk}/").context["history"]

    assert (entry.work.score, entry.result.points, entry.result.counts) == (0.25, 1, True)
