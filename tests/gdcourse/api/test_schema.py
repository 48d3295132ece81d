"""SCHEMA_EXAMPLES=500 makes this a long search."""

import os
from datetime import UTC, datetime

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from classroom.models import Assignment
from exercises.queue import drain
from exercises.submitting import submit
from gdcourse.api.tokens import new_token
from tests.samples import HALF_GRADIENT

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def test_no_request_gets_a_server_error_or_a_reply_outside_the_schema(live_server, instructor, student, batch_gd):
    graded = submit(student, batch_gd, HALF_GRADIENT)
    submit(instructor, batch_gd, HALF_GRADIENT)
    drain()
    Assignment.objects.update(due_at=datetime(2001, 1, 1, tzinfo=UTC), attempt_limit=3)
    headers = {"Authorization": f"Bearer {new_token(instructor.user, 'tests')}"}
    real = {"section": "spring", "name": "batch-gd", "id": graded.submission_id, "students": [student.pk]}
    schema = schemathesis.openapi.from_url(f"{live_server.url}/api/openapi.json")
    answered = set()

    for operation in [each.ok() for each in schema.get_all_operations()]:
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])

        @settings(max_examples=int(os.environ.get("SCHEMA_EXAMPLES", 6)), suppress_health_check=list(HealthCheck))
        @given(cases, st.booleans())
        def ask(case, invented_names):
            # Invented names alone would never get past a 404.
            for part in [] if invented_names else [case.path_parameters, case.body]:
                if isinstance(part, dict):
                    part.update({name: value for name, value in real.items() if name in part})
            if case.call_and_validate(headers=headers, checks=CHECKS).status_code < 300:
                answered.add(case.operation.label)

        ask()
        assert operation.method != "get" or operation.label in answered
