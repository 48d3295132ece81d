"""Handing in code and reading reports."""

from base64 import b64decode
from dataclasses import fields
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import Header, Query, Router, Schema
from pydantic import BaseModel, Field, create_model

from classroom.access import enrollment_in, signed_in
from classroom.catalog import assignment_for
from classroom.models import Assignment, Enrollment
from classroom.refusals import Refused
from exercises.disclosure import Disclosure, disclose, disclose_all
from exercises.history import grading_for, own_gradings
from exercises.models import Grading
from exercises.submitting import ARRIVED_AT, submit
from exercises.waiting import LONGEST_WAIT_SECONDS, USUAL_WAIT_SECONDS, Awaited, hold_answer, hold_if_ungraded
from graders import report as reports
from graders.source import read_source

from ..replies import Page, Paging, or_refusal, picked

router = Router()

RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


class Code(Schema):
    """Either `code` or `file`."""

    code: str | None = Field(None, description="Python source, of at most 64 KB.")
    file: str | None = Field(None, description="A .py or .ipynb file as it was saved, in Base64.")
    is_notebook: bool = False

    def source(self) -> str:
        if self.file is None and self.code is not None:
            return self.code
        if self.file is None or self.code is not None:
            raise Refused("body.code: Send either `code` or `file`.", 422)
        try:
            content = b64decode(self.file, validate=True)
        except ValueError as error:
            raise Refused("body.file: This is not Base64.", 422) from error
        return read_source(content, "file.ipynb" if self.is_notebook else "file.py")


class Waiting(Schema):
    wait: float = Field(
        USUAL_WAIT_SECONDS,
        ge=0,
        allow_inf_nan=False,
        description=f"Seconds to hold the request for what is not there yet, up to {LONGEST_WAIT_SECONDS}.",
    )
    until: Awaited = Field("report", description="`location` also holds it while `locating` is true.")


class Location(BaseModel):
    lines: list[int] = Field(description="One to three line numbers of `code`.")
    what: str
    observed: str = Field("", description="A value from a run of the code as it is, or nothing.")
    fix: str | None = Field(None, description="For staff only: the whole file, changed so that it passes.")
    kind: str = Field("", description="For staff only: the kind of that change.")


# What `Report.as_json` gives: every field of the dataclass, and two that follow from them.
_stored: dict[str, Any] = {field.name: field.type for field in fields(reports.Report)}
Report: Any = create_model("Report", **_stored, mistakes=list[str], feedback=str, location=Location | None)


class Summary(BaseModel):
    id: int
    exercise: str
    submitted_at: datetime
    status: Literal["queued", "running", "graded", "fault"] = Field(
        description="`fault` means that the grader failed: there is no score, and no attempt was used."
    )
    held: bool = Field(description="True until a test has closed. `outcome`, `score` and `report` are null till then.")
    outcome: reports.Outcome | None
    score: float | None = Field(description="From 0 to 1, before any late penalty.")
    replaced: bool = Field(description="After a delayed grading, other work has its attempt, so it scores 0.")


class Submission(Summary):
    code: str
    ran: bool | None = Field(description="Whether the code gave an answer for every case. Even a test tells this.")
    locating: bool = Field(description="True while the faulty line is being looked for.")
    report: Report | None = Field(description="Null until `status` is `graded`.")


@router.post(
    "/sections/{section}/exercises/{name}/submissions",
    response=or_refusal(Submission, 201, also=[409, 413, 429]),
    openapi_extra={"responses": {429: {"headers": RETRY_AFTER}}},
)
def submit_code(
    request: HttpRequest,
    section: str,
    name: str,
    body: Code,
    key: Annotated[str, Header(alias="Idempotency-Key", max_length=255)] = "",
) -> HttpResponse:
    """Answers once the submission is saved. A repeat with the same `Idempotency-Key` gets the first one back."""
    enrollment = enrollment_in(signed_in(request), section)
    assignment = assignment_for(enrollment, Assignment.Kind.EXERCISE, name)
    grading = submit(enrollment, assignment, body.source(), key, request.META.get(ARRIVED_AT))
    address = f"/api/submissions/{grading.submission_id}"
    return JsonResponse(_in_full(disclose(grading, enrollment.is_staff)), status=201, headers={"Location": address})


@router.get("/submissions/{id}", response=or_refusal(Submission))
def read_submission(request: HttpRequest, id: int, waiting: Query[Waiting]) -> HttpResponse:
    """For its author and their section's staff. With `wait`, the answer comes the moment that the report is there."""
    if hold_if_ungraded(request, id, waiting.wait):
        return HttpResponse()
    reader = signed_in(request)
    grading = grading_for(reader, id)
    author = grading.submission.work.enrollment
    shown = disclose(grading, for_staff=author.user_id != reader.pk or author.is_staff)
    hold_answer(request, shown, waiting.wait, waiting.until)
    return JsonResponse(_in_full(shown))


@router.get("/sections/{section}/submissions", response=or_refusal(Page[Summary]))
def list_own_submissions(request: HttpRequest, section: str, paging: Query[Paging]) -> Any:
    """Newest first."""
    enrollment = enrollment_in(signed_in(request), section)
    return _page(paging, own_gradings(enrollment), enrollment)


@router.get("/sections/{section}/exercises/{name}/submissions", response=or_refusal(Page[Summary]))
def list_own_submissions_to_exercise(request: HttpRequest, section: str, name: str, paging: Query[Paging]) -> Any:
    """Newest first."""
    enrollment = enrollment_in(signed_in(request), section)
    assignment = assignment_for(enrollment, Assignment.Kind.EXERCISE, name)
    return _page(paging, own_gradings(enrollment).filter(submission__work__assignment=assignment), enrollment)


def _page(paging: Paging, gradings: QuerySet[Grading], reader: Enrollment) -> dict[str, Any]:
    rows, count = paging.cut(gradings.select_related("submission__work__assignment"))
    return {"items": [_summary(shown) for shown in disclose_all(rows, reader.is_staff)], "count": count}


def _summary(shown: Disclosure) -> dict[str, Any]:
    work = shown.grading.submission.work
    about = {
        "id": work.pk,
        "exercise": work.assignment.name,
        "submitted_at": work.created_at,
        "replaced": work.was_replaced,
    }
    return about | {"status": shown.grading.status} | picked(shown, "held", "outcome", "score")


def _in_full(shown: Disclosure) -> dict[str, Any]:
    """Sent as it is: checking a stored report against its schema on every request would only cost time."""
    return _summary(shown) | {
        "code": shown.grading.submission.code,
        "ran": shown.ran,
        "locating": shown.is_locating,
        "report": shown.report and shown.report | {"location": shown.location},
    }
