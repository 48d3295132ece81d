"""An exercise and a written answer, marked by hand from the rubric to the export."""

import csv
import io

import pytest
from playwright.sync_api import expect

from classroom.catalog import assignment_in, follow_courses
from classroom.models import HandMark, Role, Work
from tests.gdcourse.marking.markers import hand_in
from tests.quizzes.conftest import sums  # noqa: F401
from tests.samples import HALF_GRADIENT


def write_rubric(page, site, title, points, items):
    page.goto(f"{site}/sections/spring/marking/")
    page.get_by_role("link", name=title, exact=True).click()
    page.get_by_role("link", name="Rubric", exact=True).click()
    page.get_by_label("Points marked by hand").fill(str(points))
    for row, (text, worth) in enumerate(items):
        page.get_by_label("Description").nth(row).fill(text)
        page.get_by_label("Points", exact=True).nth(row).fill(str(worth))
    page.get_by_role("button", name="Save the rubric").click()


def use_keys(page, keys):
    """A new page shows before its script listens for keys."""
    page.wait_for_load_state()
    page.keyboard.type(keys)


def exported(page, site, column):
    text = page.request.get(f"{site}/sections/spring/export/csv/").body().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text))
    return [float(next(value for heading, value in row.items() if column in heading)) for row in rows]


def test_an_exercise_is_marked_with_keys_released_and_exported(
    site, page, sign_in, instructor, enroll, batch_gd, assert_accessible
):
    sign_in(instructor)
    write_rubric(page, site, batch_gd.title, 3, [("Clear names", 2), ("No loop over the examples", 1)])
    assert_accessible()
    ana, bo = enroll(name="Ana"), enroll(name="Bo")
    hand_in(ana, batch_gd)
    wrong = hand_in(bo, batch_gd, HALF_GRADIENT)

    sign_in(enroll(Role.ASSISTANT))
    page.get_by_role("link", name="Go to marking").click()
    page.get_by_role("button", name="Mark the next").click()
    expect(page.get_by_label("Points", exact=True).first).to_have_text("0")
    use_keys(page, "12")
    expect(page.locator("#total")).to_have_text("3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Bo")
    expect(page.locator("#total")).to_have_text("0")
    use_keys(page, "\n")
    expect(page.get_by_text("Nothing is ticked")).to_be_visible()
    use_keys(page, "2l7\nWhere does 1/m come from? Not from $\\nabla e^2$.")
    page.get_by_label("same mistake: 1 student").fill("Differentiate the square again.")
    assert_accessible()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("All the work that has been handed in is marked")).to_be_visible()
    assert_accessible()

    sign_in(instructor)
    page.reload()
    page.get_by_role("button", name="Release the marks").dblclick()
    expect(page.get_by_text("The marks are released")).to_be_visible()
    assert exported(page, site, "batch-gd") == [10, round(7 * Work.objects.get(pk=wrong.pk).score + 1, 2)]

    sign_in(bo)
    page.goto(f"{site}{batch_gd.get_absolute_url()}")
    feedback = page.get_by_role("region", name="From your instructors")
    for words in ("No loop over the examples", "On line 7", "Where does 1/m come from?", "Differentiate the square"):
        expect(feedback).to_contain_text(words)
    assert_accessible()


@pytest.mark.usefixtures("sums")
def test_a_written_answer_is_marked_released_and_exported(
    site,
    page,
    sign_in,
    section,
    instructor,
    student,
    enroll,
    assert_accessible,
):
    follow_courses()
    section.assignments.update(published=True)
    quiz = assignment_in(section, "quiz", "sums")
    sign_in(instructor)
    write_rubric(page, site, "Sums", 2, [("Pairs the leftovers", 2)])

    sign_in(student)
    page.goto(f"{site}{quiz.get_absolute_url()}")
    written = page.locator("form.question").last
    written.get_by_role("textbox").fill("Since $(2a + 1) + (2b + 1) = 2(a + b + 1)$.")
    written.get_by_role("button").last.click()
    expect(page.locator("form.question").last.locator("math")).to_be_visible()

    sign_in(enroll(Role.ASSISTANT))
    page.goto(f"{site}/sections/spring/marking/{quiz.pk}/")
    page.get_by_role("button", name="Mark the next").click()
    expect(page.locator("#total")).to_have_text("0")
    use_keys(page, "aNever says what a is")
    page.get_by_label("Points", exact=True).last.fill("-0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Never says what a is")).to_be_checked()
    use_keys(page, "1")
    page.get_by_role("button", name="Comment on this answer").click()
    page.keyboard.type("Neat.")
    assert_accessible()
    page.get_by_role("button", name="Save and next").dblclick()
    expect(page.get_by_text("1 of 1 marked")).to_be_visible()
    assert HandMark.objects.get().marking.revision == 1

    sign_in(instructor)
    page.reload()
    page.get_by_role("button", name="Release the marks").click()
    expect(page.get_by_text("The marks are released")).to_be_visible()
    assert exported(page, site, "sums") == [1.5]
    sign_in(student)
    page.goto(f"{site}{quiz.get_absolute_url()}")
    expect(page.get_by_role("region", name="From your instructors")).to_contain_text("Neat.")
    assert_accessible()
