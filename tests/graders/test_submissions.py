"""Grades the tables in submissions/, whose [[submission]] entries have these keys:

exercise, name, code
passes            true for a right solution
mistakes          the ids that the report must name
may_name          further ids that would be fair
mentions          words that the feedback must hold, in any letter case
first_wrong_step  the row that the report must give
saved_as          "bom", "crlf", "tabs" or "notebook", where `# %%` starts a cell
"""

import json
import tomllib
from pathlib import Path

import pytest

from graders.grading import grade, seed_for
from graders.sandbox import Limits
from graders.source import read_source
from tests.graders.course import exercise

SAMPLES = [
    sample
    for table in sorted(Path(__file__).with_name("submissions").glob("*.toml"))
    for sample in tomllib.loads(table.read_text(encoding="utf-8"))["submission"]
]
# The tables do not list these finer ids, so they may stand where a table expects none.
UNLISTED = {
    *("double-gradient", "weights-misscaled", "rows-averaged", "no-sigmoid", "ignores-minimum", "ignores-beta"),
    *("cap-off-by-one", "fixed-tolerance", "stop-on-other", "drops-last-update", "one-epoch", "wrong-decay"),
    *("diagonal-not-eigenvalues", "overshoot-limit", "keeps-state"),
}


def as_uploaded(sample):
    code, form = sample["code"], sample.get("saved_as")
    if form == "notebook":
        cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [cell | {"source": source} for source in code.split("# %%\n")]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return read_source(json.dumps(notebook).encode(), "answer.ipynb")
    saved = {"bom": "\ufeff" + code, "crlf": code.replace("\n", "\r\n"), "tabs": code.replace("    ", "\t")}
    return read_source(saved.get(form, code).encode(), "answer.py")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: f"{sample['exercise']}: {sample['name']}")
def test_a_student_gets_the_verdict_and_the_mistakes_that_fit(sample, sandbox):
    code = as_uploaded(sample)
    # Only a `while` loop can be endless, and it need not be given long to show that.
    limits = Limits(cpu_seconds=0.2) if not sample["passes"] and "while" in code and "sklearn" not in code else Limits()
    report = grade(exercise(sample["exercise"]), code, seed_for(sample["exercise"], code), sandbox, limits)

    assert (report.outcome == "passed") == (report.score == 1) == sample["passes"], report.feedback
    wanted = set(sample.get("mistakes", []))
    assert wanted <= set(report.mistakes) <= wanted | set(sample.get("may_name", [])) | UNLISTED, report.feedback
    assert sample["passes"] or report.findings
    assert sample.get("mentions", "").lower() in report.feedback.lower()
    assert report.first_wrong_step == sample.get("first_wrong_step", report.first_wrong_step)
    json.dumps(report.as_json(), allow_nan=False)
