from playwright.sync_api import expect


def test_a_student_makes_a_token_and_calls_the_api_from_its_docs(page, site, sign_in, student, assert_accessible):
    sign_in(student)
    page.goto(f"{site}/accounts/tokens/")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Your new token").input_value()
    assert_accessible()

    page.get_by_role("link", name="the API").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".btn-done").click()
    page.get_by_text("List Sections").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Spring term")
