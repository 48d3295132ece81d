import pytest
from playwright.sync_api import expect

from classroom.first_run import setup_link
from classroom.models import Section, User
from tests.classroom.visitors import PASSWORD


@pytest.fixture
def context(browser):
    with browser.new_context(timezone_id="Europe/Lisbon", viewport={"width": 390, "height": 800}) as context:
        yield context


def test_a_newcomer_sets_the_site_up_imports_a_roster_and_a_student_joins(site, page, assert_accessible):
    def introduce(name):
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Email address").fill(f"{name}@example.org")
        page.get_by_label("Choose a password").fill(PASSWORD)

    page.goto(setup_link())
    introduce("ida")
    page.get_by_role("button", name="Create the account").click()
    join_link = page.get_by_role("textbox", name="Join link").input_value()
    assert Section.objects.get().time_zone == "Europe/Lisbon"

    page.get_by_role("link", name="Import a roster").click()
    page.get_by_label("Or paste").fill("Name\tEmail\nZoë Müller\tzoe@example.org")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("row", name="Zoë Müller")).to_contain_text("Yet to sign in")
    assert_accessible()

    page.context.clear_cookies()
    page.goto(join_link)
    assert_accessible()
    introduce("sam")
    page.get_by_role("button", name="Sign up").click()
    expect(page.get_by_role("navigation", name="Section")).to_contain_text("My first section")
    assert User.objects.get(name="sam").time_zone == "Europe/Lisbon"

    page.context.clear_cookies()
    page.goto(f"{site}/accounts/profile/")
    assert_accessible()
    page.get_by_label("Email").fill("sam@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("Your time zone")).to_have_value("Europe/Lisbon")
    assert_accessible()
