from playwright.sync_api import expect


def test_back_shows_the_answers_of_a_quiz_in_a_lesson(site, page, sign_in, student):
    """Answers go to the quiz's own address, so nothing tells the browser that its copy of the lesson is stale."""
    sign_in(student)
    page.goto(f"{site}/sections/spring/lessons/gradient-descent/")
    page.reload()  # The first answer sets a cookie, and a copy made under other cookies is not reused.
    question = page.locator(".question").last
    question.get_by_label("60").check()
    question.get_by_role("button").click()
    expect(question).to_contain_text("✓ Right.")
    page.goto(f"{site}/healthz")
    page.go_back()
    expect(question).to_contain_text("✓ Right.")
