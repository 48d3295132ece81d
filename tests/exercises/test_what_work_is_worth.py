"""What the page says before a submission, and what each report and History row says after it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.models import Adjustment
from exercises.queue import drain
from exercises.submitting import submit
from graders.report import Report
from tests.exercises.setting_up import PAGE, set_rules, stored, words_in
from tests.samples import RIGHT

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
PASSED = Report("passed", 1.0, {})


@pytest.mark.parametrize(
    ("overdue", "said", "unsaid"),
    [
        (-DAY, ["with 30 minutes of grace", "loses 20% a day", "Closes", "3 of 3 attempts left"], "handed in now"),
        (10 * MINUTE, ["The due time has passed. Work is still on time until"], "handed in now"),
        (1.5 * DAY, ["2 days late, and is worth at most 6 of 10 points"], "cannot lower"),
        (5.5 * DAY, ["6 days late, and is worth no points"], "worth at most"),
        (11 * DAY, ["Closed", "This closed on"], "handed in now"),
        (11 * DAY, ["3 attempts"], "attempts left"),
    ],
)
def test_the_page_says_what_work_is_worth_now(client_for, student, batch_gd, overdue, said, unsaid):
    due = timezone.now() - overdue
    set_rules(due_at=due, closes_at=due + 10 * DAY, grace_minutes=30, penalty_percent=20, attempt_limit=3)
    words = words_in(client_for(student).get(PAGE).text)
    assert [each for each in said if each not in words] == []
    assert unsaid not in words


def test_each_report_and_row_says_whether_it_was_late_what_it_earned_and_whether_it_counts(
    client_for, student, batch_gd
):
    due, client = timezone.now() - 20 * DAY, client_for(student)
    set_rules(due_at=due, closes_at=due + 10 * DAY, penalty_percent=20)
    expected = [
        (-DAY, Report("failed", 0.5, {}), "On time · 5 of 10 points · does not count"),
        (1.5 * DAY, PASSED, "2 days late · 6 of 10 points · counts"),
        (5.5 * DAY, PASSED, "6 days late · 0 of 10 points · does not count"),
        (11 * DAY, PASSED, "After closing · does not count"),
    ]
    links = [stored(student, batch_gd, report, at=due + late_by) for late_by, report, _ in expected]
    history = words_in(client.get(PAGE + "history/").json()["history"])
    for link, (_, _, said) in zip(links, expected, strict=True):
        report = words_in(client.get(link).text)
        assert said in report
        assert said in history
        assert "Well done" not in report


def test_under_an_override_no_submission_is_said_to_count(client_for, student, batch_gd):
    link = stored(student, batch_gd, PASSED)
    Adjustment.objects.create(assignment=batch_gd, enrollment=student, override_points=3)
    assert "does not count: staff set the grade" in words_in(client_for(student).get(link).text)


def test_code_that_needs_a_library_which_the_site_lacks_shows_no_score(client_for, student, batch_gd):
    submit(student, batch_gd, "import torch\n" + RIGHT.replace("theta0.copy()", "torch.tensor(theta0)"))
    drain()
    words = words_in(client_for(student).get(PAGE).text).partition("Submitted ")[2]
    assert "used no attempt" in words
    assert [each for each in ("%", "Cases", "0 of 10 points") if each in words] == []


def test_an_activity_that_is_yet_to_open_and_a_form_sent_while_signed_out_get_true_headings(
    client_for, student, batch_gd
):
    assert "Nothing was done" in client_for(student).get(PAGE + "run/").text
    set_rules(opens_at=timezone.now() + DAY)
    assert "<h1>Not open yet</h1>" in client_for(student).get(PAGE).text
