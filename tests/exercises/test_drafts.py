from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.models import Work
from classroom.work import start_test
from exercises.drafts import MOST_SET_ASIDE, hand_in_drafts
from exercises.models import Draft, SetAsideDraft, Submission
from exercises.prompts import exercise_of
from exercises.submitting import submit
from tests.exercises.setting_up import PAGE


@pytest.fixture
def client(client_for, student, batch_gd):
    return client_for(student)


def save(client, code, tab="laptop", base=0, revision=1, **more):
    fields = {"code": code, "tab": tab, "base": base, "revision": revision, **more}
    return client.post(PAGE + "draft/", fields, headers={"Accept": "application/json"})


def opens_with(client):
    return client.get(PAGE).context["code"]


@pytest.mark.parametrize("code", ["mine = 1", ""])
def test_a_draft_comes_back_to_its_author_alone(client, client_for, enroll, code):
    save(client, code)
    assert opens_with(client) == code
    assert "def gradient_descent" in opens_with(client_for(enroll()))


def test_a_tab_cannot_overwrite_what_it_has_not_seen(client):
    save(client, "first")
    save(client, "from the phone", "phone", base=1, revision=2)
    refused = save(client, "stale", base=1, revision=9)
    assert refused.json().items() >= {"code": "from the phone", "revision": 2, "tab": "phone"}.items()
    assert save(client, "chosen", base=2, revision=10).json()["code"] == "chosen"


def test_a_tab_follows_its_own_saves_even_when_answers_are_lost_or_overtaken(client):
    for revision in (1, 3, 2):
        save(client, f"edit {revision}", revision=revision)
    assert opens_with(client) == "edit 3"


def test_a_tab_left_open_does_nothing_for_the_next_person(client_for, student, enroll, batch_gd):
    next_person = client_for(enroll())
    assert save(next_person, "mine", owner=student.pk).status_code == 412
    assert next_person.post(PAGE, {"code": "mine", "owner": student.pk}).status_code == 412
    assert not Draft.objects.exists()
    assert not Work.objects.exists()


def test_a_submission_from_elsewhere_replaces_a_draft_only_if_nothing_is_lost(client, student, batch_gd):
    save(client, "typed")
    submit(student, batch_gd, "from_the_terminal")
    assert opens_with(client) == "typed"
    submit(student, batch_gd, "typed")
    submit(student, batch_gd, "from_the_terminal")
    assert opens_with(client) == "from_the_terminal"


def test_code_that_cannot_be_submitted_can_still_be_kept(client):
    assert save(client, "x\0" + "#" * 100_000).json()["code"].startswith("x\ufffd#")
    assert save(client, "#" * 300_000, revision=2).status_code == 413
    assert save(client, "x", revision=2**40).status_code == 400


def set_aside(client, code):
    return client.post(PAGE + "set-aside/", {"code": code}).json()["isOnlyCopy"]


def test_only_text_with_no_other_copy_is_set_aside_and_only_once(client, student, batch_gd):
    submit(student, batch_gd, "submitted")
    codes = ["submitted", exercise_of(batch_gd).starter, " ", "mine", "mine"]
    assert [set_aside(client, code) for code in codes] == [False, False, False, True, True]
    assert SetAsideDraft.objects.get().code == "mine"


def test_the_newest_earlier_drafts_are_kept(client):
    for number in [*range(MOST_SET_ASIDE), 0, MOST_SET_ASIDE]:
        set_aside(client, f"x = {number}")
    kept = set(SetAsideDraft.objects.values_list("code", flat=True))
    assert kept == {f"x = {number}" for number in range(MOST_SET_ASIDE + 1)} - {"x = 1"}


@pytest.fixture
def codes_after(monkeypatch, student, batch_gd):
    """The student starts a test of 30 minutes. `codes_after(n)` lets n minutes pass, and returns what is submitted."""
    now = timezone.now()
    monkeypatch.setattr("django.utils.timezone.now", lambda: now)
    batch_gd.is_test, batch_gd.time_limit_minutes, batch_gd.due_at = True, 30, now + timedelta(days=1)
    batch_gd.save()
    start_test(student, batch_gd)

    def codes_after(minutes, upkeep=hand_in_drafts):
        nonlocal now
        now += timedelta(minutes=minutes)
        upkeep()
        return [each.code for each in Submission.objects.order_by("pk")]

    return codes_after


def test_the_draft_is_submitted_once_when_the_students_own_time_ends(client, student, codes_after):
    save(client, "in_time")
    student.adjustments.update(extra_minutes=10)
    assert codes_after(31) == []
    assert codes_after(10) == codes_after(1) == ["in_time"]
    assert Work.objects.get().created_at == Draft.objects.get().saved_at


def test_the_page_learns_of_the_hand_in_as_soon_as_it_asks(client, codes_after):
    save(client, "in_time")
    assert codes_after(31, upkeep=lambda: None) == []
    assert client.get(PAGE + "history/").json()["latest"]["id"] == Submission.objects.get().pk


def test_typing_on_after_the_end_neither_counts_nor_loses_what_was_typed_in_time(client, codes_after):
    save(client, "in_time")
    assert codes_after(31, lambda: save(client, "too_late", revision=2)) == codes_after(1) == ["in_time"]


@pytest.mark.parametrize(
    ("rules", "draft", "is_submitted"),
    [
        ({}, "more", True),
        ({}, "sent", False),
        ({"policy": "latest"}, "more", False),
        ({"attempt_limit": 1}, "more", False),
    ],
)
def test_a_draft_never_repeats_or_displaces_a_submission(
    client, student, batch_gd, codes_after, rules, draft, is_submitted
):
    student.section.assignments.update(**rules)
    submit(student, batch_gd, "sent")
    save(client, draft)
    assert codes_after(31) == ["sent", draft][: 1 + is_submitted]
    assert Draft.objects.get().hand_in_at is None
