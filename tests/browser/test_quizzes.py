import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from classroom.catalog import assignment_in
from classroom.models import Work
from classroom.work import start_test
from quizzes.models import Answer


@pytest.fixture
def open_quiz(site, page, sign_in, student):
    def open_quiz(name):
        sign_in(student)
        page.goto(site + assignment_in(student.section, "quiz", name).get_absolute_url())
        return page.locator(".question")

    return open_quiz


def test_a_student_takes_a_quiz_by_keyboard_alone_without_a_reload(page, open_quiz, assert_accessible):
    questions = open_quiz("stochastic-descent")
    page.evaluate("window.neverReloaded = true")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(target):
        for _ in range(30):
            if target.evaluate("target => target === document.activeElement"):
                return
            press("Tab")
        pytest.fail("the keyboard cannot reach it")

    def expect_verdict(position, words):
        expect(questions.nth(position).locator(".question-verdict:focus")).to_contain_text(words)

    tab_to(page.get_by_label("Your answer").first)
    press(*"7,200", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Does 7,200 mean 7200 or 7.2?")
    assert_accessible()
    press("Control+a", *"7,2", "Enter")
    expect_verdict(0, "The sign is wrong")

    for box in (
        questions.nth(1).locator(".option", has_text=re.compile("3 updates|exactly once")).locator("input").all()
    ):
        tab_to(box)
        press("Space")
    tab_to(questions.nth(1).get_by_role("button"))
    press("Enter")
    expect_verdict(1, "✓ Right.")

    tab_to(questions.nth(2).get_by_role("radio").first)
    for _ in range(4):
        if not page.get_by_label("2 times smaller").is_checked():
            press("ArrowDown")
    press("Tab", "Enter")
    expect_verdict(2, "✓ Right.")

    tab_to(page.get_by_label("Your answer").last)
    press(*"1/20", "Enter")
    expect(page.locator(".quiz-score")).to_contain_text("3 of 4 right")
    expect(page.locator("#attempts")).to_contain_text("3 of 4 points")
    assert_accessible()

    tab_to(page.get_by_role("button", name="Try again"))
    press("Enter")
    expect(questions.first.get_by_role("heading")).to_be_focused()
    expect(page.locator(".quiz-score")).to_contain_text("Attempt 2: 0 of 4 answered")
    assert page.evaluate("window.neverReloaded")

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name="Attempt 1").press("Enter")
    expect(page.get_by_text("as it was asked")).to_be_visible()
    assert_accessible()


def test_a_choice_outlasts_a_lost_connection_and_an_expired_sign_in(page, open_quiz):
    last = open_quiz("gradient-descent").last
    last.get_by_label("60").check()
    page.context.set_offline(True)
    last.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.context.clear_cookies(name="sessionid")
    last.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    expect(last.get_by_label("60")).to_be_checked()
    assert not Work.objects.exists()


def test_a_visitor_checks_one_question_in_a_lesson_and_keeps_the_other_choices(site, page):
    page.goto(f"{site}/courses/gradient-descent/lessons/gradient-descent/")
    first, last = page.locator(".question").first, page.locator(".question").last
    first.get_by_label("back and forth").check()
    last.get_by_label("150").check()
    last.get_by_role("button", name="Check").click()
    expect(last).to_contain_text("That is the batch size times the epochs")
    first.get_by_role("button", name="Check").click()
    expect(first).to_contain_text("✓ Right.")
    expect(last).to_contain_text("✗ Not right.")


def test_a_written_answer_has_a_preview_and_outlasts_its_tab(page, open_quiz, assert_accessible):
    written = open_quiz("better-steps").last
    written.get_by_label("Your answer").fill("It takes $\\sqrt{\\kappa}$ <b>steps</b>.")
    expect(written.locator(".question-preview msqrt")).to_be_visible()
    page.evaluate("sessionStorage.clear()")
    page.reload()
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.locator("form[action='/accounts/logout/']").evaluate("form => form.requestSubmit()")
    assert "not sent a written answer" in asked.value.message
    expect(written.locator(".question-preview")).to_contain_text("<b>steps</b>")
    assert_accessible()
    written.get_by_role("button", name="Send answer").dblclick()
    expect(written).to_contain_text("Answer saved.")
    assert Work.objects.get().answer.response == ["It takes $\\sqrt{\\kappa}$ <b>steps</b>."]


def test_an_open_quiz_keeps_up_with_back_another_tab_and_its_deadline(site, page, open_quiz, student):
    questions = open_quiz("gradient-descent")
    address = page.url
    questions.last.get_by_label("60").check()
    questions.last.get_by_role("button").click()
    expect(questions.last).to_contain_text("✓ Right.")
    page.goto(f"{site}/healthz")
    page.go_back()
    expect(questions.last).to_contain_text("✓ Right.")

    questions.nth(1).get_by_role("radio").first.check()
    other = page.context.new_page()
    other.goto(address)
    other.get_by_label("back and forth").check()
    other.locator(".question").first.get_by_role("button").click()
    expect(other.locator(".quiz-score")).to_contain_text("2 of 4 answered")
    other.close()
    student.section.assignments.update(due_at=timezone.now() + timedelta(seconds=3))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(questions.first).to_contain_text("✓ Right.")
    expect(questions.nth(1).get_by_role("radio").first).to_be_checked()

    expect(page.get_by_text("This closed on")).to_be_visible(timeout=10_000)
    expect(page.get_by_role("button", name="Check")).to_have_count(0)


def test_text_that_was_being_written_at_the_deadline_stays_on_the_page(page, open_quiz, student):
    written = open_quiz("better-steps").last
    written.get_by_label("Your answer").fill("Half a thought")
    student.section.assignments.update(due_at=timezone.now())
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(written.get_by_label("was not sent")).to_have_value("Half a thought")


def test_answers_that_were_filled_in_are_sent_as_a_timed_test_ends(page, open_quiz, student):
    student.section.assignments.update(is_test=True, time_limit_minutes=1, due_at=timezone.now() + timedelta(days=1))
    start_test(student, assignment_in(student.section, "quiz", "better-steps"))
    questions = open_quiz("better-steps")
    page.get_by_role("radio").first.check()
    questions.last.get_by_label("Your answer").fill("Half a thought")
    student.adjustments.update(started_at=timezone.now() - timedelta(seconds=55))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("Answer saved.")).to_have_count(2)
    assert Answer.objects.count() == 2 and Answer.objects.latest("pk").response == ["Half a thought"]
