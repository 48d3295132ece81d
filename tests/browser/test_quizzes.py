import re

import pytest
from playwright.sync_api import expect

from classroom.catalog import assignment_in
from classroom.models import Work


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
