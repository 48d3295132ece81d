import csv
import re
import shutil
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from classroom.catalog import assignment_in
from classroom.models import Adjustment, Work
from exercises.models import Grading
from exercises.submitting import submit
from quizzes.attempts import answer, current_attempt
from tests.samples import HALF_GRADIENT, RIGHT

ZONE = ZoneInfo("America/New_York")
ROSTER = "Name,Email,Group\nAna,ana@example.org,A\nBen,ben@example.org,A\nCy,cy@example.org,B\nDi,di@example.org,B\n"
HALF = "def mse_gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)\n"


@pytest.fixture
def course(settings, tmp_path):
    """A copy that the instructor can edit."""
    [bundled] = settings.COURSE_FOLDERS
    settings.COURSE_FOLDERS = [shutil.copytree(bundled, tmp_path / bundled.name)]
    return settings.COURSE_FOLDERS[0]


def until_graded(page):
    for _ in range(600):
        if not Grading.objects.unfinished().exists():
            return
        page.wait_for_timeout(50)
    pytest.fail("Grading did not finish")


def save(page, button, lowering=(), **fields):
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("button", name=button, exact=True).click()
    if lowering:
        expect(page.locator(".confirm li")).to_contain_text(lowering)
        page.get_by_label("I mean this").check()
        page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator(".notice.success")).to_be_visible()


@pytest.mark.drill
def test_an_instructor_plays_a_term(course, site, page, sign_in, section, instructor, batch_gd):
    section.time_zone = ZONE.key
    section.save()
    gradient = assignment_in(section, "exercise", "mse-gradient")
    due = (timezone.now() - timedelta(days=9)).astimezone(ZONE).replace(hour=17, minute=0, second=0, microsecond=0)
    sign_in(instructor)

    def go(name):
        page.get_by_role("navigation", name="Section").get_by_role("link", name=name).click()

    def typed(days):
        return f"{due + timedelta(days=days):%Y-%m-%dT%H:%M}"

    def score(name, assignment):
        return page.get_by_role("row", name=f"{name} ").locator(f'td a[href$="/{assignment.pk}/"]')

    page.goto(site)
    page.get_by_role("link", name="import a roster").click()
    page.get_by_label("Or paste").fill(ROSTER)
    page.get_by_role("button", name="Preview").click()
    save(page, "Import")

    for name, assignment, code, hours_late in [
        ("Ana", batch_gd, RIGHT, 0),
        ("Ana", gradient, HALF, -5),
        ("Ben", batch_gd, HALF_GRADIENT.replace("return", "print"), -1),
        ("Ben", batch_gd, RIGHT, 30),
        ("Cy", batch_gd, RIGHT, 24 * 5 + 3),
        ("Cy", gradient, HALF, 3),
        ("Di", gradient, HALF, -5),
    ]:
        work = submit(section.enrollments.get(user__name=name), assignment, code).submission_id
        Work.objects.filter(pk=work).update(created_at=due + timedelta(hours=hours_late))
    until_graded(page)

    go("Rules")
    for each in (batch_gd, gradient):
        page.get_by_label(f"{each.title} (exercise)").check()
    page.get_by_role("button", name="Change the ticked activities").click()
    lowering = [
        "Ben, Batch gradient descent: 10/10 → 14/20",
        "Cy, Batch gradient descent: 10/10 → 0/20 (missing), down 10",
    ]
    save(
        page,
        "Save the rules",
        lowering,
        points="20",
        due_at=typed(0),
        penalty_percent="15",
        closes_at=typed(3),
        reason="Term",
    )
    go("Gradebook")
    expect(score("Ben", batch_gd)).to_have_text("14 late")
    expect(score("Cy", batch_gd)).to_have_text("0 missing")

    go("Rules")
    page.get_by_role("link", name=f"Give for {batch_gd.title}").click()
    page.get_by_label("Find students").fill("cy@")
    page.get_by_label("All students shown").check()
    save(page, "Give", extended_to=typed(5), reason="In hospital")
    assert Adjustment.objects.count() == 1

    go("Gradebook")
    score("Di", gradient).click()
    save(page, "Save", override_points="12.5", comment="Good reasoning in the lab.", reason="Oral check")
    go("Gradebook")
    score("Ben", gradient).click()
    page.get_by_label("Excused").check()
    save(page, "Save", reason="Joined late")

    # The class was taught with 1/m, so the instructor changes the exercise.
    (course / "exercises/mse-gradient/solution.py").write_text(HALF)
    go("Gradebook")
    page.get_by_role("link", name="See who was graded by the earlier version").click()
    page.get_by_role("link", name=gradient.title).click()
    expect(page.locator(".names a")).to_have_text(["Ana", "Cy", "Di"])
    page.get_by_role("button", name="Regrade and preview").click()
    moves = [re.compile(each, re.DOTALL) for each in ("Ana.*20", "Cy.*17", "Di.*Stays overridden at 12.5")]
    expect(page.locator("tbody tr")).to_have_text(moves, timeout=30_000)
    save(page, "Apply", reason="The lecture used 1/m")

    go("Gradebook")
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))

    others = section.assignments.filter(optional=False).exclude(pk__in=[batch_gd.pk, gradient.pk])
    possible = 2 * 20 + int(sum(each.points for each in others))
    assert {row["Name"]: (float(row["Total"]), float(row["Possible"])) for row in rows} == {
        "Ana": (20 + 20, possible),
        "Ben": (20 * (100 - 2 * 15) / 100, possible - 20),
        "Cy": (20 * (100 - 15) / 100 + 20 * (100 - 15) / 100, possible),
        "Di": (0 + 12.5, possible),
    }
    go("Gradebook")
    page.get_by_role("link", name="Log").first.click()
    for reason in ("Term", "In hospital", "Oral check", "Joined late", "The lecture used 1/m"):
        expect(page.get_by_role("cell", name=reason, exact=True).first).to_be_visible()

    sign_in(section.enrollments.get(user__name="Di"))
    page.goto(site)
    expect(page.locator("main")).to_contain_text(f"12.5 of {possible} points")
    expect(page.locator("main")).to_contain_text("Good reasoning in the lab.")


def test_typing_a_group_or_a_plain_name_ticks_only_those_students(site, page, sign_in, enroll, instructor, batch_gd):
    for name, group in [("Søren", "Lab 1"), ("José", "Lab 10"), ("Ana", "Lab 1b")]:
        enroll(name=name, group=group)
    sign_in(instructor)
    page.goto(f"{site}/sections/spring/adjustments/{batch_gd.pk}/")
    search, shown = page.get_by_label("Find students"), page.locator("tbody tr:visible label")

    for typed, names in [("soren", ["Søren"]), ("JOSÉ", ["José"]), ("jose", ["José"]), ("lab 1", ["Søren"])]:
        search.fill(typed)
        expect(shown).to_have_text(names)
    page.get_by_label("All students shown").check()

    expect(page.locator("[data-ticked]")).to_have_text("1 ticked")


@pytest.mark.drill
def test_home_and_the_staffs_pages_are_accessible_on_a_phone(
    site, page, sign_in, assert_accessible, section, enroll, instructor, student, batch_gd
):
    now = timezone.now()
    for code in [RIGHT.replace("theta - eta", "theta + eta"), *[HALF_GRADIENT] * 5]:
        submit(student, batch_gd, code)
    quiz = assignment_in(section, "quiz", "gradient-descent")
    answer(student, quiz, current_attempt(student, quiz), 0, ["0"])
    section.assignments.filter(pk=batch_gd.pk).update(due_at=now, penalty_percent=10)
    section.assignments.filter(name="parabola").update(due_at=now)
    submit(enroll(group="Lab A"), assignment_in(section, "exercise", "batch-gd"), RIGHT)
    Adjustment.objects.create(enrollment=student, assignment=quiz, override_points=3, comment="Good.")
    Adjustment.objects.create(enrollment=enroll(), assignment=batch_gd, excused=True)
    until_graded(page)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(site)
    assert_accessible()

    sign_in(instructor)
    pages = ["gradebook/", f"gradebook/{student.pk}/{batch_gd.pk}/", "rules/", f"rules/edit/?activity={batch_gd.pk}"]
    pages += [f"adjustments/{batch_gd.pk}/", "insight/", f"insight/{batch_gd.pk}/", "export/", "log/", ""]
    pages += [f"gradebook/{student.pk}/", "gradebook/?show=not-started", f"regrade/{quiz.pk}/"]
    for number, address in enumerate(pages):
        page.emulate_media(color_scheme="dark" if number % 2 else "light")
        assert page.goto(f"{site}/sections/spring/{address}").ok
        assert_accessible()
    sign_in(student)
    page.goto(site)
    assert_accessible()
