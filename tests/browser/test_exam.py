"""A timed exam in three parts, from setting it to exporting its grades."""

import csv
import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from playwright.sync_api import expect

from classroom.models import Adjustment
from exercises.prompts import exercise_of
from tests.browser.editor import press, write
from tests.exercises.setting_up import new_exercise


@pytest.fixture
def exam(course_copy, section):
    return new_exercise(course_copy, section, "parts")


def test_a_timed_exam_is_set_taken_closed_and_exported(
    site, page, sign_in, exam, instructor, student, assert_accessible
):
    def save_rules(due, **choices):
        sign_in(instructor)
        page.goto(f"{site}/sections/spring/rules/edit/?activity={exam.pk}")
        for name, value in choices.items():
            page.locator(f"select[name={name}]").select_option(value)
        for name, value in {"due_at": f"{due:%Y-%m-%dT%H:%M}", "time_limit_minutes": "30", "reason": "Exam"}.items():
            page.locator(f"[name={name}]").fill(value)
        press(page, "Save the rules")
        expect(page.locator(".notice.success")).to_be_visible()
        sign_in(student)
        page.goto(site + exam.get_absolute_url())

    def let_pass(minutes):
        Adjustment.objects.update(started_at=F("started_at") - timedelta(minutes=minutes))
        page.clock.fast_forward(minutes * 60_000 + 3000)

    verdict, clock = page.locator("#report header .verdict"), page.get_by_role("timer")
    solution = exercise_of(exam).solution
    page.clock.install()
    save_rules(timezone.now() + timedelta(hours=2), is_test="True")
    expect(page.get_by_text("You have 30 minutes")).to_be_visible()
    assert_accessible()
    page.get_by_role("button", name="Start the test").dblclick()
    expect(clock).to_have_text(re.compile(r"29:\d\d left"))

    page.locator(".ace_line").first.wait_for()
    write(page, solution)
    press(page, "Run")
    expect(verdict).to_have_text("The examples are right")
    write(page, solution.replace("** 2", "** 4"))
    press(page, "Submit")
    expect(verdict).to_have_text("Received")
    expect(page.locator("#report .parts, .score, .cause-number")).to_have_count(0)
    assert_accessible()

    write(page, solution)
    let_pass(26)
    expect(page.locator("#message")).to_contain_text("is not your last submission")
    let_pass(4)
    expect(page.locator("work-standing")).to_contain_text("Your time ran out")
    expect(page.locator("#message")).to_be_empty()
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Your time ran out")
    expect(verdict).to_have_text("Received")

    # Hours go by, and the exam closes for the class.
    hours = timedelta(hours=3)
    Adjustment.objects.update(started_at=F("started_at") - hours)
    exam.work.update(created_at=Adjustment.objects.get().started_at + timedelta(minutes=1))
    exam.section.assignments.update(due_at=F("due_at") - hours)
    # An answer that was already on its way starts the page's minute again, so more than one may have to pass.
    for _ in range(10):
        page.clock.fast_forward(65_000)
        page.wait_for_timeout(300)
        if verdict.inner_text() != "Received":
            break
    expect(verdict).to_have_text("Not right yet")
    expect(page.locator("#report .parts .verdict")).to_have_text(["Not right yet", "Passed", "Passed"])
    expect(page.locator("work-standing")).to_contain_text("7.5 of 10 points")
    assert_accessible()

    sign_in(instructor)
    page.goto(f"{site}/sections/spring/export/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    [row] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [points for column, points in row.items() if column.startswith(exam.title)] == ["7.5"]
