"""What two traced runs of one case, the student's and the solution's, say about where the fault can be."""

import ast
from collections.abc import Collection
from functools import cache, cached_property

from graders.locating.edits.edit import Subject
from graders.locating.program import Function
from graders.locating.roles import parts_played
from graders.locating.tracing import variable_name
from graders.sandbox.job import OUT_OF_TIME, Raised

# What it adds to an edit's cost that a value is the solution's each time, or the first time only.
ALWAYS_RIGHT, RIGHT_AT_FIRST = 2.2, 0.7
ENDLESS_COUNT = 30


class Evidence:
    """`parts` are those that the report's named mistakes replace."""

    def __init__(self, subject: Subject, solution: Subject, raised: Raised | None, parts: Collection[str]) -> None:
        self.subject, self.solution, self.parts = subject, solution, parts
        self.failed = subject.program.statement_at(raised.line) if raised and raised.line else None
        # These come of a wrong value, which may have been set elsewhere, and not of a wrong name.
        self.is_about_values = bool(raised and raised.kind in ("ValueError", "TypeError", "IndexError", "KeyError"))
        self.ran_out = bool(raised and raised.kind == OUT_OF_TIME)
        # Every edit asks these of its statement or its node.
        self.innocence, self.rightness = cache(self._innocence), cache(self._rightness)
        self._of_own_values = cache(self._rightness_of_values)
        self._feeds_right_values = self._follow_back()

    def _innocence(self, statement: ast.stmt) -> float:
        """Returns what to add to the cost of any edit of it: below zero where the evidence is against it."""
        usage = self.subject.usage
        cost = -0.5 * bool(parts_played(self.subject, statement) & {*self.parts}) if self.parts else 0
        # The fault of an endless loop is in the statements that it repeats.
        if self.subject.trace.counts.get(statement, 0) > ENDLESS_COUNT and self.ran_out:
            cost -= 1
        if statement is self.failed:
            return cost - 0.8
        if self.failed and not usage.binds[statement] & usage.reads[self.failed]:
            return cost + 0.6
        if not self.failed and (names := usage.binds[statement]) and names & self._wrong_at_first:
            # The first value to go wrong is more likely the fault than those that are made from it.
            return cost + (0.3 if (usage.reads[statement] - names) & self._wrong_at_first else -0.4)
        return cost

    @cached_property
    def _wrong_at_first(self) -> set[str]:
        """The variables whose first telling value is none of the solution's."""
        program, trace = self.subject.program, self.subject.trace
        return {
            node.id
            for node, values in trace.values.items()
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if isinstance(program.statement_of[node], ast.Assign | ast.AugAssign)
            if any(each.is_distinctive for each in values) and not self._of_own_values(node)
        }

    def _rightness(self, node: ast.AST) -> float:
        """Returns what to add to the cost of changing its value, since that or what is made of it is right."""
        program = self.subject.program
        found = [self._feeds_right_values.get(program.statement_of[node], 0)]
        if isinstance(node, ast.Name):  # A variable that holds a right value can still be the wrong one to use.
            node = program.parent[node]
        while not isinstance(node, ast.stmt):
            found.append(self._of_own_values(node) / 2)  # A right value may still be put to a wrong use.
            node = program.parent[node]
        return max(found)

    def has_right_sign(self, statement: ast.stmt) -> bool:
        """Whether what it assigns is at first the solution's value, and not that value's opposite."""
        trace, nodes = self.subject.trace, self.subject.program.nodes_of[statement]
        stored = [
            each
            for node in nodes
            if isinstance(getattr(node, "ctx", None), ast.Store)
            for each in trace.values.get(node, [])[:1]
        ]
        return any(each.is_distinctive and each.key in self.solution.trace.signed_keys for each in stored)

    def _rightness_of_values(self, node: ast.AST) -> float:
        trace, solution = self.subject.trace, self.solution.trace
        values = trace.values.get(node, [])
        # A start of zeros says nothing, so the first value that counts may be a later one.
        first = next((each for each in values if each.is_distinctive and not solution.was_given(each)), None)
        if not first or not solution.holds(first):
            return 0
        is_stale = (
            len(values) > 1 and len({each.key for each in values}) == 1 and first.unsigned_key not in solution.constants
        )
        return ALWAYS_RIGHT if trace.is_seen_in(node, solution) and not is_stale else RIGHT_AT_FIRST

    def _follow_back(self) -> dict[ast.stmt, float]:
        """Finds the assignments that work out a right value, and all that those take their values from."""
        subject, found = self.subject, {}
        setters: dict[str | None, list[ast.stmt]] = {}
        rightness = {}
        for statement in filter(subject.trace.ran, subject.statements):
            nodes = subject.program.nodes_of[statement]
            stored = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)]
            for each in stored:
                setters.setdefault(variable_name(each.value if isinstance(each, ast.Subscript) else each), []).append(
                    statement
                )
            if isinstance(statement, Function):
                setters[statement.name] = [*subject.program.within(statement)]
            elif stored and any(isinstance(each, ast.BinOp | ast.AugAssign) for each in nodes):
                rightness[statement] = min(map(self._of_own_values, stored))
        for statement, right in sorted(rightness.items(), key=lambda pair: -pair[1]):
            waiting = [statement] * bool(right)
            while waiting:
                if (each := waiting.pop()) in found:
                    continue
                found[each] = right * (0.7 if each is statement else 1)
                names = set(filter(None, map(variable_name, subject.program.nodes_of[each])))
                sources = [source for name in names for source in setters.get(name, [])]
                # What is set further down only has a part in later passes, and only those of this loop were seen.
                loops = subject.program.loops_around(statement)[: right == ALWAYS_RIGHT]
                repeated = [one for loop in loops for one in subject.program.within(loop)]
                waiting += [one for one in sources if one.lineno < each.lineno or one in repeated]
        return found
