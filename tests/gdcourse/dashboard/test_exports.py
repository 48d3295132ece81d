import csv
import io
import random
import tracemalloc
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone
from openpyxl import load_workbook

from classroom.catalog import assignment_in
from classroom.models import Adjustment, HandMark, Section, User, Work
from exercises.models import Submission
from exercises.queue import drain
from exercises.submitting import submit
from gdcourse.cli import main
from gdcourse.dashboard.exports import FORMATS
from tests.samples import HALF_GRADIENT, RIGHT


@pytest.fixture
def term(section, enroll, instructor, batch_gd):
    """Three activities are worth points: batch-gd (closed), parabola (open) and momentum (optional)."""
    section.assignments.exclude(name__in=["batch-gd", "parabola", "momentum"]).update(points=0)
    section.assignments.filter(name__in=["batch-gd", "momentum"]).update(due_at=timezone.now() + timedelta(minutes=-1))
    ana = enroll(name="Ana Lê", email="ana@example.org", student_id="007", group="A", canvas_id="55", login="ale")
    ben, cy = enroll(name="Ben", email="ben@example.org"), enroll(name="Cy")
    User.objects.filter(pk=cy.user_id).update(email=None)
    earlier = timezone.now() - timedelta(days=1)
    for each in (ana, instructor, enroll(dropped=True)):
        Work.objects.create(enrollment=each, assignment=batch_gd, score=2 / 3, created_at=earlier)
    momentum = assignment_in(section, "exercise", "momentum")
    Work.objects.create(enrollment=ana, assignment=momentum, score=0.5, created_at=earlier)
    Adjustment.objects.create(enrollment=ben, assignment=batch_gd, excused=True)


def download(staff, format):
    return staff.get(f"/sections/spring/export/{format}/").getvalue()


def lines(staff, format):
    header, *rows = download(staff, format).decode("utf-8-sig").splitlines()
    return [each.rpartition("[")[2].rstrip("]") for each in next(csv.reader([header]))], rows


ITEMS = ["parabola", "batch-gd", "momentum"]


def test_the_csv_and_the_workbook_have_names_scores_and_totals(staff, term):
    assert lines(staff, "csv") == (
        ["Name", "Email", "Student ID", "Group", *ITEMS, "Total", "Possible", "Percent"],
        [
            "Ana Lê,ana@example.org,007,A,,6.67,5,11.67,20,58.35",
            "Ben,ben@example.org,,,,excused,,0,10,0",
            "Cy,,,,,0,,0,20,0",
        ],
    )
    sheet = load_workbook(io.BytesIO(download(staff, "xlsx"))).active
    assert list(sheet.values)[1] == ("Ana Lê", "ana@example.org", "007", "A", None, 6.67, 5, 11.67, 20, 58.35)


def test_canvas_gets_its_five_columns_and_a_row_of_points(staff, term, section):
    titles = [section.assignments.get(name=name).title for name in ITEMS]
    assert lines(staff, "canvas") == (
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        [
            "Points Possible,,,,,10,10,0",
            "Ana Lê,55,007,ale,A,,6.67,5",
            "Ben,,,ben@example.org,Spring term,,EX,",
            "Cy,,,,Spring term,,0,",
        ],
    )


def test_moodle_gets_numbers_only_and_staff_learn_who_is_left_out(staff, term):
    assert lines(staff, "moodle") == (["Email address", *ITEMS], ["ana@example.org,,6.67,5", "ben@example.org,,,"])
    assert "left out: Cy" in staff.get("/sections/spring/export/").text

    result = CliRunner().invoke(main, ["export", "spring", "--format", "moodle"])
    assert result.stdout_bytes == download(staff, "moodle")
    assert "Cy" in result.stderr


def test_the_page_names_the_address_as_moodles_menu_does(staff):
    assert "to <i>Email address</i>" in staff.get("/sections/spring/export/").text


def test_activities_with_one_title_get_headings_that_canvas_can_tell_apart(staff, term, section):
    Section.objects.update(archived_at=timezone.now())
    section.assignments.filter(name__in=ITEMS[:2]).update(title="Homework")
    assert lines(staff, "canvas")[0][5:7] == ITEMS[:2]


def test_staff_learn_whose_address_or_score_would_make_moodle_refuse_the_file(staff, term, enroll, batch_gd):
    dee = enroll(name="Dee", email="dee@home.example.net")
    Adjustment.objects.create(enrollment=dee, assignment=batch_gd, override_points=12)
    said = (
        staff.get("/sections/spring/export/").text,
        CliRunner().invoke(main, ["export", "spring", "--format", "moodle"]).stderr,
    )
    for text in said:
        assert "most of the class: Dee (dee@home.example.net)." in text
        assert f"Dee (12 of 10 in {batch_gd})." in text


def test_an_unpublished_activity_is_in_no_export(staff, term, student, section):
    submit(student, assignment_in(section, "exercise", "parabola"), "x = 1")
    section.assignments.filter(name="parabola").update(published=False)
    assert [len(lines(staff, format)[0]) for format in ("csv", "canvas", "moodle")] == [9, 7, 3]
    assert zipfile.ZipFile(io.BytesIO(download(staff, "zip"))).namelist() == ["index.csv"]


def test_marks_by_hand_are_in_the_maximum_and_are_exported_once_released(staff, term, section, batch_gd):
    section.assignments.filter(pk=batch_gd.pk).update(points=15, rubric_points=5)
    work = Work.objects.get(assignment=batch_gd, enrollment__student_id="007")
    HandMark.objects.create(assignment=batch_gd, enrollment=work.enrollment, work=work, points=4)
    assert lines(staff, "canvas")[1][:2] == ["Points Possible,,,,,10,15,0", "Ana Lê,55,007,ale,A,,6.67,5"]
    assert f"released: {batch_gd}." in staff.get("/sections/spring/export/").text
    assert f"released: {batch_gd}." in CliRunner().invoke(main, ["export", "spring"]).stderr

    section.assignments.update(marks_released_at=timezone.now())
    assert lines(staff, "canvas")[1][1] == "Ana Lê,55,007,ale,A,,10.67,5"
    assert "released" not in staff.get("/sections/spring/export/").text


def test_an_export_warns_of_unmarked_work_and_of_a_test_that_is_still_open(staff, term, section, batch_gd):
    rules = {"rubric_points": 5, "marks_released_at": timezone.now(), "is_test": True, "due_at": None}
    section.assignments.filter(pk=batch_gd.pk).update(**rules, closes_at=None)
    for said in (staff.get("/sections/spring/export/").text, CliRunner().invoke(main, ["export", "spring"]).stderr):
        assert f"only its automatic points: {batch_gd} (1)." in said
        assert f"leave their marks empty: {batch_gd}." in said


def test_the_command_names_the_sections_when_given_another(section):
    result = CliRunner().invoke(main, ["export", "sprung"])
    assert result.exit_code == 1 and "spring" in result.stderr


def test_no_name_becomes_a_formula_or_canvass_row_of_points(staff, enroll):
    for name in ["=1+1", "\t=1+1", " \r@SUM(A1)", "+1+1", "-1+1", "\x07=1", "#N/A", "Points Possible"]:
        enroll(name=name, group=name, student_id=name)

    for format in ("csv", "canvas"):
        rows = list(csv.reader(io.StringIO(download(staff, format).decode("utf-8-sig"))))
        assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    assert sum("Points Possible" in row[0] for row in rows) == 1
    sheet = load_workbook(io.BytesIO(download(staff, "xlsx"))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_the_zip_has_every_submission_in_folders_that_no_name_can_escape(staff, enroll, instructor, batch_gd):
    one, other = enroll(name="../../Đức\\x"), enroll(name="王伟", student_id="=7")
    submit(one, batch_gd, RIGHT)
    submit(instructor, batch_gd, RIGHT)
    submit(other, batch_gd, HALF_GRADIENT)
    drain()
    other.work.update(score=0.996)
    submit(one, batch_gd, "θ = 2\n")
    submit(other, batch_gd, "x = 3\n")

    archive = zipfile.ZipFile(io.BytesIO(download(staff, "zip")))

    assert archive.read("index.csv").decode("utf-8-sig").splitlines()[-1] == (
        f"wangwei-{other.pk},王伟,{other.user.email},'=7,"
    )
    assert {name: archive.read(name).decode() for name in archive.namelist() if name != "index.csv"} == {
        f"batch-gd/ducx-{one.pk}/001-score-100.py": RIGHT,
        f"batch-gd/ducx-{one.pk}/002-ungraded.py": "θ = 2\n",
        f"batch-gd/wangwei-{other.pk}/001-score-99.py": HALF_GRADIENT,
        f"batch-gd/wangwei-{other.pk}/002-ungraded.py": "x = 3\n",
    }


def test_the_zip_is_written_without_holding_a_students_submissions_in_memory(
    section, student, batch_gd, tmp_path, monkeypatch
):
    monkeypatch.setattr("gdcourse.dashboard.exports.code.MOST_BYTES_IN_MEMORY", 2**20)
    code = random.Random(0).randbytes(10_000).hex()
    work = Work.objects.bulk_create(Work(enrollment=student, assignment=batch_gd) for _ in range(1500))
    Submission.objects.bulk_create(Submission(work=each, own_code=code, seed=0) for each in work)
    with (tmp_path / "code.zip").open("wb") as file:
        tracemalloc.start()
        FORMATS["zip"].write(section, file)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert len(zipfile.ZipFile(tmp_path / "code.zip").namelist()) == 1501
    assert peak < len(code) * len(work) / 2
