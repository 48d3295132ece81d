"""Text that was typed and never submitted is not lost, and stays with its author."""

import re

from playwright.sync_api import expect

from exercises.models import Draft, SetAsideDraft
from exercises.submitting import submit
from tests.browser.editor import code_in, open_editor, press, saved, write
from tests.samples import HALF_GRADIENT, RIGHT


def sign_out(page):
    page.locator(".account summary").click()
    press(page, "Sign out")


def test_unsent_text_outlasts_two_restores_a_run_and_a_reload(page, exercise_url, student, batch_gd, assert_accessible):
    for code in (HALF_GRADIENT, RIGHT):
        submit(student, batch_gd, code)
    open_editor(page, exercise_url)
    write(page, "only_copy = 1")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Show code").last.click()
    expect(page.locator(".old-code:visible")).to_contain_text("1 / len(y)")
    expect(code_in(page)).to_have_value("only_copy = 1")

    for row, code in enumerate((RIGHT, HALF_GRADIENT)):
        page.get_by_role("button", name="Restore").nth(row).click()
        expect(code_in(page)).to_have_value(code)
    press(page, "Run")
    saved(page)
    open_editor(page, exercise_url)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("heading", name="Earlier drafts")).to_be_visible()
    assert_accessible()
    page.get_by_role("button", name="Restore").last.click()
    expect(code_in(page)).to_have_value("only_copy = 1")


def test_this_computers_older_text_goes_to_history_and_raises_no_conflict(page, exercise_url, student, batch_gd):
    page.route("**/draft/", lambda route: route.abort())
    write(page, "older = 1")
    expect(page.locator("#saving")).to_contain_text("Offline")
    page.goto("about:blank")
    page.unroute("**/draft/")
    Draft.objects.update_or_create(
        enrollment=student, assignment=batch_gd, defaults={"code": "newer = 2", "revision": 7, "tab": "phone"}
    )

    open_editor(page, exercise_url)
    expect(page.locator("#message")).to_contain_text(re.compile(r"from .*\d\d:\d\d.* It is in History"))
    expect(page.locator("#conflict")).to_be_hidden()
    expect(code_in(page)).to_have_value("newer = 2")
    assert SetAsideDraft.objects.get().code == "older = 1"


def test_a_full_browser_is_not_said_to_keep_the_text(page, exercise_url):
    page.evaluate(
        """() => {
            for (let size = 2 ** 23, key = 0; size >= 1; key++) {
                try { localStorage.setItem(key, "x".repeat(size)); } catch { size /= 2; }
            }
        }"""
    )
    page.context.set_offline(True)
    write(page, "mine = 1")
    expect(page.locator("#saving")).to_contain_text("Not saved anywhere")
    page.context.set_offline(False)
    saved(page)


def test_signing_out_saves_unsent_text_and_leaves_nothing_in_any_tab(page, exercise_url, site):
    page.route("**/draft/", lambda route: route.abort())
    write(page, "unsent = 1")
    expect(page.locator("#saving")).to_contain_text("Offline")
    other = page.context.new_page()
    other.goto(f"{site}/sections/spring/")
    other.evaluate("import('/static/js/kept.js').then(({ keptInTab }) => keptInTab.set('cell', 'mine'))")

    sign_out(other)
    for tab in (page, other):
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
        assert tab.evaluate("localStorage.length + sessionStorage.length") == 0
    assert Draft.objects.get().code == "unsent = 1"
    other.go_back()
    expect(other.get_by_text("Sam Student")).to_have_count(0)


def test_signing_out_asks_before_it_removes_the_only_copy(page, exercise_url):
    page.route("**/draft/", lambda route: route.abort())
    write(page, "unsent = 1")
    with page.expect_event("dialog") as asked:
        # An open dialog would keep the click from ending.
        page.once("dialog", lambda dialog: dialog.dismiss())
        sign_out(page)
    assert "could not be saved" in asked.value.message
    page.unroute("**/draft/")
    open_editor(page, exercise_url)
    expect(code_in(page)).to_have_value("unsent = 1")
