"""A trail is the points that a descent really visited, once what it recorded wrongly has been put right."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graders.descent.problem import Problem
from graders.descent.records import Head
from graders.descent.results import Result
from graders.descent.step_reading import Slack
from graders.descent.updates import Rewrite, StepRule
from graders.grader import Array
from graders.returns import close


@dataclass(frozen=True)
class Trail:
    result: Result
    # As the student's code sees it.
    problem: Problem
    rows: Array
    rule: StepRule | None
    slack: Slack
    # Whether the last row is one that the path lacks.
    extended: bool = False

    @property
    def updates(self) -> int:
        return len(self.rows) - 1

    @cached_property
    def following(self) -> Array:
        """Where one more update would lead; NaN if the rule is unknown."""
        return self.rule.next_row(self.problem, self.rows) if self.rule else np.full_like(self.rows[-1], np.nan)

    def slack_at(self, point: Array) -> Array:
        return self.slack.of(self.problem, max(abs(point).max(), abs(self.rows[0]).max()))

    def returns(self, point: Array) -> bool:
        """Whether the returned parameters are those of `point`. After an overflow nothing can be told."""
        if not abs(point).max() < 1e100:
            return self.result.parameters is not None and not abs(self.result.parameters).max() < 1e90
        slack = self.problem.parameter_slack(self.slack_at(point)) + (
            self.slack.grain.absolute if self.slack.grain else 0
        )
        return close(self.result.parameters, self.problem.parameters(point), slack)

    @cached_property
    def ends_as_returned(self) -> bool:
        return self.extended or self.result.parameters is None or self.returns(self.rows[-1])

    def one_further(self, row: Array) -> "Trail":
        return replace(self, rows=np.concatenate([self.rows, row[None]]), extended=True)

    def as_counted(self) -> "Trail":
        return self.one_further(self.following) if self.result.steps == len(self.rows) and not self.extended else self


def follow(result: Result, head: Head, rewrite: Rewrite, rule: StepRule | None, slack: Slack) -> Trail | None:
    rows = head.rows(result, slack.at_start(result))
    if rows is None:
        return None
    trail = Trail(result, rewrite.apply(result.case.problem), rows, rule, slack)
    if trail.ends_as_returned:
        return trail
    if rule and abs(trail.following).max() < 1e100 and trail.returns(trail.following):
        return trail.one_further(trail.following)
    if not rule and result.steps == len(rows) and "theta" in result.parts and result.parameters is not None:
        return trail.one_further(result.parameters)
    return trail
