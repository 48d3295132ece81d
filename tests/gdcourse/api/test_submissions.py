from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.models import Assignment, Role, Section, Work
from exercises.models import Grading
from exercises.queue import drain
from tests.samples import HALF_GRADIENT, RIGHT

SUBMISSIONS = "/api/sections/spring/exercises/batch-gd/submissions"


@pytest.fixture
def api(api_for, student, batch_gd):
    return api_for(student)


def post(api, code=RIGHT, url=SUBMISSIONS, **headers):
    return api.post(url, {"code": code}, content_type="application/json", headers=headers)


def test_a_student_submits_and_reads_the_report(api):
    accepted = post(api, HALF_GRADIENT)
    assert (accepted.status_code, accepted.json()["status"], accepted.json()["report"]) == (201, "queued", None)
    assert accepted["Location"] == f"/api/submissions/{accepted.json()['id']}"
    drain()
    graded = api.get(accepted["Location"]).json()
    assert (graded["status"], graded["code"]) == ("graded", HALF_GRADIENT)
    assert graded["report"]["mistakes"] == ["half-gradient"]


def test_a_repeat_with_the_same_key_counts_once_even_after_the_deadline(api):
    first = post(api, **{"Idempotency-Key": "k"})
    Assignment.objects.update(due_at=timezone.now() - timedelta(days=1))
    assert post(api, **{"Idempotency-Key": "k"}).json()["id"] == first.json()["id"]
    assert post(api, HALF_GRADIENT, **{"Idempotency-Key": "k"}).status_code == 409
    assert "closed" in post(api).json()["detail"]
    assert Work.objects.count() == 1


def test_one_waiting_submission_too_many_is_told_when_to_come_back(api):
    answers = [post(api) for _ in range(11)]
    assert [each.status_code for each in answers] == [201] * 10 + [429]
    assert int(answers[-1]["Retry-After"]) > 0


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('{"code": ""}', "empty"),
        ('{"code": "\\u0000"}', "not text"),
        ('{"code": "\\ud800"}', "not text"),
        ('{"code": "%s"}' % ("#" * 70_000), "too large"),
        ('{"code": 1}', "body.code"),
        ("[" * 100_000, "parse"),
        ("", "body"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused_with_its_cause(api, body, said):
    answer = api.post(SUBMISSIONS, body, content_type="application/json")
    assert answer.status_code in (400, 422)
    assert said in answer.json()["detail"]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        (SUBMISSIONS.replace("spring", "autumn"), "not in a section"),
        (SUBMISSIONS.replace("batch-gd", "other"), "no such exercise"),
        (SUBMISSIONS + "/", "without a slash"),
    ],
)
def test_a_wrong_address_says_which_part_is_wrong(api, url, said):
    answer = post(api, url=url)
    assert answer.status_code == 404
    assert said in answer.json()["detail"]


def test_only_its_author_and_their_staff_read_a_submission(api, api_for, enroll, student):
    url = post(api)["Location"]
    drain()
    elsewhere = Section.objects.create(slug="autumn", name="Autumn", course="gradient-descent")
    strangers = [enroll(), enroll(Role.INSTRUCTOR, section=elsewhere), enroll(Role.ASSISTANT, dropped=True)]
    assert [api_for(each).get(url).status_code for each in strangers] == [404] * 3
    assert api_for(enroll(Role.ASSISTANT)).get(url).status_code == 200
    student.dropped = True
    student.save()
    assert api.get(url).status_code == post(api).status_code == 404


@pytest.mark.parametrize("url", [SUBMISSIONS, "/api/sections/spring/submissions"])
def test_a_student_pages_through_their_own_submissions(api, api_for, enroll, url):
    ids = [post(api).json()["id"] for _ in range(3)]
    post(api_for(enroll()))
    page = api.get(url, {"limit": 2, "offset": 1}).json()
    assert ([each["id"] for each in page["items"]], page["count"]) == ([ids[1], ids[0]], 3)


def test_submitting_and_asking_stay_cheap(api, django_assert_max_num_queries):
    with django_assert_max_num_queries(12):
        url = post(api)["Location"]
    drain()
    with django_assert_max_num_queries(3):
        api.get(url)


def test_a_tests_result_is_held_in_every_answer_until_it_closes(api, api_for, instructor, batch_gd):
    Assignment.objects.update(is_test=True, due_at="2099-01-01T00:00Z")
    url = post(api, HALF_GRADIENT)["Location"]
    drain()
    own, (listed,) = api.get(url).json(), api.get(SUBMISSIONS).json()["items"]
    assert [own[key] for key in ("held", "ran", "outcome", "score", "report")] == [True, True, None, None, None]
    assert (listed["outcome"], listed["score"], own["locating"]) == (None, None, False)
    assert api_for(instructor).get(url).json()["outcome"] == "failed"
    Assignment.objects.update(due_at="2001-01-01T00:00Z")
    assert api.get(url).json()["report"]["mistakes"] == ["half-gradient"]


def test_a_location_comes_in_the_report_and_its_fix_to_staff_alone(api, api_for, instructor):
    url = post(api, HALF_GRADIENT)["Location"]
    drain()
    for_students = {"lines": [7], "what": "A number is wrong.", "observed": ""}
    Grading.objects.update(location_status="found", own_location=for_students | {"fix": RIGHT, "kind": "constant"})
    assert api.get(url).json()["report"]["location"] == for_students
    assert api_for(instructor).get(url).json()["report"]["location"]["fix"] == RIGHT
