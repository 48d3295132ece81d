"""Edits that borrow one expression or statement from the solution."""

import ast
import re
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from graders.locating.edits.contents import with_argument
from graders.locating.edits.edit import Edit, Later, Proposal, Subject
from graders.locating.edits.gaps import Gap, over_lines, removal
from graders.locating.edits.names import difference
from graders.locating.edits.operators import caps_for
from graders.locating.edits.translation import Glossary, Spelling, Spellings, Translator
from graders.locating.kinds import Kind
from graders.locating.program import Function, Loop, Phrase, Precedence, blocks_in, callee_name
from graders.locating.tracing import variable_name
from graders.locating.usage import Definition, Import, Usage, only_displays
from graders.sandbox.observed import Observed

FORMULAS = ast.BinOp | ast.Call | ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Subscript | ast.IfExp | ast.ListComp
MOST_LINES_SHARED = 4
# What it adds to a formula's cost that it renews the student's variable, as it does the solution's.
RENEWS = -1.2
# A spelling seldom costs less. An edit with one that does only comes a little late.
LEAST_SPELLING = -0.2


class Traits(NamedTuple):
    """What an expression should have in common with one that takes its place."""

    part: str
    value: Observed | None
    is_whole: bool
    is_repeated: bool


def most_lines_shared(solution: Usage) -> int:
    """Returns how many of the solution's statements may share one process with a student's code: never over half."""
    steps = [each for each in solution.useful if not isinstance(each, Definition | Import)]
    return min(len(steps) // 2, MOST_LINES_SHARED)


class Borrower:
    def __init__(self, student: Subject, solution: Subject) -> None:
        self.student, self.solution = student, solution
        self._translators: dict[tuple[object, ...], Translator] = {}
        self._glossary = cache(partial(Glossary, solution, student))
        self._need, self._traits = cache(self._need_for), cache(_traits)
        self._used_only_in = cache(self._variables_only_in)
        ran = [each for each in solution.statements if solution.usage.function_of[each] and solution.trace.ran(each)]
        self.steps = [each for each in ran if not isinstance(each, Definition | Import) and not only_displays(each)]
        nodes = [node for each in self.steps for node in solution.program.nodes_of[each]]
        self.formulas = [each for each in nodes if isinstance(each, FORMULAS) and solution.trace.first(each)]

    def _spellings(self, source: ast.AST, near: ast.AST) -> Spellings:
        function = self.student.usage.function_of[self.student.program.statement_of[near]]
        variables = tuple(self.student.variables(near))
        if (key := (function, *variables)) not in self._translators:
            self._translators[key] = Translator(self._glossary(function), variables)
        return self._translators[key].formulas(source)

    def _borrowing(self, edit: Edit, source: ast.AST, spelling: Spelling) -> Edit:
        statements = [self.solution.program.statement_of[source], *spelling.inlined]
        is_lacking = statements[0] is self._first_missing and _is_whole_value(self.solution, source) and edit.cost < 1.8
        return edit._replace(borrowed=frozenset(each.lineno for each in statements), fills_a_lack=is_lacking)

    @cached_property
    def _first_missing(self) -> ast.stmt | None:
        """The solution's earliest step that works out a value which the student's run never had."""
        trace, found = self.solution.trace, []
        for order, step in enumerate(self.steps):
            for node in self.solution.program.nodes_of[step]:
                if _is_whole_value(self.solution, node) and isinstance(node, ast.BinOp | ast.Call):
                    values = enumerate(trace.values.get(node, []))
                    found += [
                        (turn, order, step)
                        for turn, each in values
                        if each.is_distinctive and not self.student.trace.holds(each)
                    ][:1]
        return min(found)[2] if found else None

    def _need_for(self, source: ast.AST) -> float:
        """Returns what to add to the cost of borrowing it: less where the student lacks it, more where they have it."""
        if self.solution.program.statement_of[source] is self._first_missing:
            return -0.7
        nodes = self.solution.program.nodes_of.get(source, []) if isinstance(source, ast.stmt) else [source]
        values = [each for each in nodes if each is source or _is_whole_value(self.solution, each)]
        return 1.2 * any(self.solution.trace.is_seen_in(each, self.student.trace) for each in values)

    def in_place_of(self, node: ast.AST) -> Iterator[Proposal]:
        """Yields the solution's formulas that give a value of this expression's form, or play the same part."""
        student = self.student
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield from self._attribute_names(node)
        if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            return
        if not (
            _is_whole_value(student, node)
            or isinstance(node, ast.Call)
            or (isinstance(node, FORMULAS) and student.trace.first(node))
        ):
            return
        for formula in self.formulas:
            if (cost := self._cost_of(formula, node)) is not None:
                step, statement = self.solution.program.parent[formula], student.program.parent[node]
                may_renew = isinstance(statement, ast.Assign) and self._renews(step)
                yield Later(cost + LEAST_SPELLING + RENEWS * may_renew, self._with_formula(formula, node, cost))
        if isinstance(node, ast.Call):
            yield from self._keywords(node)

    def _with_formula(self, formula: ast.AST, node: ast.expr, cost: float) -> Iterator[Edit]:
        part = self._traits(self.student, node).part
        kind = {"test": Kind.CONDITION, "range": Kind.RANGE}.get(part, Kind.FORMULA)
        for spelling in self._spellings(formula, node):
            # Where the formula makes a variable of theirs needless, the fault is more likely in that variable.
            orphans = self._used_only_in(node).difference(re.findall(r"\w+", spelling.phrase.text))
            misfit = (2.5 if isinstance(node, ast.Name) else 0.7) * bool(orphans)
            misfit += self._misfit(formula, node, spelling.phrase)
            for phrase, extra in self._forms(spelling.phrase, node, part):
                edit = self.student.rewrite(node, phrase, kind, cost + spelling.cost + extra + misfit)
                if phrase.text != edit.quoted:
                    yield self._borrowing(edit, formula, spelling)

    def _cost_of(self, formula: ast.AST, node: ast.AST) -> float | None:
        theirs, ours = self._traits(self.student, node), self._traits(self.solution, formula)
        if theirs.part != ours.part:
            return None
        wholes = theirs.is_whole + ours.is_whole
        unlike = difference(theirs.value, ours.value) if theirs.part == "value" else 0
        if theirs.value and unlike and wholes < 2:
            return None
        return 3.4 - 0.6 * wholes + unlike + (theirs.is_repeated != ours.is_repeated) + self._need(formula)

    def _renews(self, step: ast.AST) -> bool:
        usage = self.solution.usage
        return isinstance(step, ast.Assign) and bool(usage.binds[step] & usage.reads[step])

    def _misfit(self, formula: ast.AST, node: ast.AST, phrase: Phrase) -> float:
        """A formula that renews its own variable in the solution should renew the student's."""
        step, statement = self.solution.program.parent[formula], self.student.program.parent[node]
        if not (isinstance(step, ast.Assign) and isinstance(statement, ast.Assign)):
            return 0
        renews = self._renews(step)
        uses_target = bool(
            re.search(rf"(?<![\w.]){re.escape(self.student.program.text(statement.targets[0]))}(?!\w)", phrase.text)
        )
        return RENEWS if renews and uses_target else 0.8 * (renews != uses_target)

    def _variables_only_in(self, node: ast.AST) -> set[str]:
        usage, statement = self.student.usage, self.student.program.statement_of[node]
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        assigned = {
            name
            for name, setter in usage.locals_of[usage.function_of[statement]].items()
            if isinstance(setter, ast.Assign)
        }
        return (names & assigned).difference(*(usage.reads[each] for each in usage.useful if each is not statement))

    def _forms(self, phrase: Phrase, node: ast.expr, part: str) -> Iterator[tuple[Phrase, float]]:
        """The student may test for going on where the solution tests for stopping, or keep a value's opposite."""
        if part == "test":
            is_loop, old = isinstance(self.student.program.parent[node], ast.While), self.student.program.phrase(node)
            opposite = f"not {phrase.within(Precedence.NOT)}"
            yield phrase, 0.5 * is_loop
            yield Phrase(opposite, Precedence.NOT), 0.8 * (not is_loop)
            yield Phrase(f"{old.within(Precedence.AND)} and {opposite}", Precedence.AND), 1.5 - is_loop
            for cap, cost in caps_for(self.student, node) if is_loop else []:
                yield Phrase(f"{cap} and {opposite}", Precedence.AND), cost - 1.5
            return
        yield phrase, 0
        if part == "value" and (value := self.student.trace.first(node)) and value.is_array:
            yield Phrase(f"-{phrase.within(Precedence.PRODUCT)}", Precedence.PRODUCT), 1.2

    def _attribute_names(self, node: ast.Attribute) -> Iterator[Edit]:
        """A driver or a library may look for an attribute by the name that the solution gives it."""
        program = self.student.program
        theirs = [each for each in program.parent if isinstance(each, ast.Attribute)]
        uses = [each for each in theirs if variable_name(each) == variable_name(node)]
        for other in self.solution.trace.values if variable_name(node) else []:
            if (
                isinstance(other, ast.Attribute)
                and isinstance(other.ctx, ast.Store)
                and all(each.attr != other.attr for each in theirs)
            ):
                new = Phrase(self.solution.program.text(other))
                lines = tuple(dict.fromkeys([node.lineno, *(each.lineno for each in uses)]))
                cost = 2.2 + difference(self.student.trace.first(node), self.solution.trace.first(other))
                splices = tuple(sorted(program.replace(each, new) for each in uses))
                edit = Edit(Kind.ATTRIBUTE, cost, splices, lines, program.text(node), program.statement_of[node])
                yield self._borrowing(edit, other, Spelling(0, new))

    def _keywords(self, call: ast.Call) -> Iterator[Edit]:
        given = {each.arg: each for each in call.keywords}
        for other in self.formulas:
            if isinstance(other, ast.Call) and callee_name(other) == callee_name(call):
                for keyword in other.keywords:
                    for spelling in self._spellings(keyword.value, call):
                        if keyword.arg in given:
                            edit = self.student.rewrite(
                                given[keyword.arg].value, spelling.phrase, Kind.ARGUMENTS, 2, call.func
                            )
                        else:
                            edit = with_argument(
                                self.student, call, f"{keyword.arg}={spelling.phrase.text}", Kind.ARGUMENTS, 2
                            )
                        yield self._borrowing(edit, other, spelling)

    def steps_at(self, gap: Gap, function: Function) -> Iterator[Later]:
        """Yields the solution's statements, added in the gap or put in the place of the student's one after it."""
        owner = self.student.program.parent[gap.statement]
        for step, depth in self._short_steps:
            is_test = _is_short_test(step)
            is_misplaced = (isinstance(step, ast.Return) and not (gap.is_after and owner is function)) or (
                depth and not gap.loops and is_test
            )
            cost = 2.8 + self._need(step) * (not is_test) + 1.2 * abs(len(gap.loops) - depth)
            cost += 0.8 * isinstance(owner, ast.If)
            if not is_misplaced and cost <= 5.3:
                yield Later(cost + LEAST_SPELLING - 0.5, self._with_step(step, gap, cost))

    @cached_property
    def _short_steps(self) -> list[tuple[ast.stmt, int]]:
        """Each with the number of loops around it."""
        short = [each for each in self.steps if not blocks_in(each) or _is_short_test(each)]
        return [(each, len(self.solution.program.loops_around(each))) for each in short]

    def _with_step(self, step: ast.stmt, gap: Gap, cost: float) -> Iterator[Edit]:
        place = self._placed_test if _is_short_test(step) else partial(self._placed, step)
        for spelling in self._spellings(step, gap.statement):
            text = spelling.phrase.text.replace("\n" + self.solution.program.indent_of(step), "\n")
            yield from (self._borrowing(each, step, spelling) for each in place(text, gap, cost + spelling.cost))

    def _placed(self, step: ast.stmt, text: str, gap: Gap, cost: float) -> Iterator[Edit]:
        program, old = self.student.program, gap.statement
        yield gap.edit(text, cost + 0.3, Kind.NO_RETURN if isinstance(step, ast.Return) else None)
        if (
            not gap.is_after
            and isinstance(old, ast.Assign | ast.AugAssign | ast.Expr | Loop)
            and len(lines := program.code_lines(old)) <= 3
        ):
            setters = program.within(old)
            sets_the_same = any(text.partition(" ")[0] in self.student.usage.binds[each] for each in setters)
            yield Edit(
                Kind.STATEMENT,
                cost + (-0.4 if sets_the_same else 1),
                (over_lines(program, old, old, text),),
                lines,
                "",
                old,
            )

    def _placed_test(self, text: str, gap: Gap, cost: float) -> Iterator[Edit]:
        program = self.student.program
        yield gap.edit(text, cost - 0.5, None if gap.is_after else Kind.MISSING_TEST)
        for old in program.block_of[gap.statement]:
            if isinstance(old, ast.If) and not old.orelse and len(lines := program.code_lines(old)) <= 3:
                if old is gap.statement:
                    yield Edit(Kind.STATEMENT, cost + 0.5, (over_lines(program, old, old, text),), lines, "", old)
                else:  # A test that is both wrong and in the wrong place is one fault to a reader.
                    yield Edit(
                        Kind.MISPLACED_TEST, cost - 0.6, (removal(program, [old]), gap.insert(text)), lines, "", old
                    )


def _is_short_test(step: ast.stmt) -> bool:
    return isinstance(step, ast.If) and not step.orelse and len(step.body) == 1 and not blocks_in(step.body[0])


def _traits(subject: Subject, node: ast.AST) -> Traits:
    is_repeated = bool(subject.program.loops_around(node)) or subject.trace.counts.get(node, 0) > 1
    return Traits(_part_played(subject, node), subject.trace.first(node), _is_whole_value(subject, node), is_repeated)


def _part_played(subject: Subject, node: ast.AST) -> str:
    parent = subject.program.parent[node]
    is_mask = (value := subject.trace.first(node)) and value.is_array
    if (isinstance(node, ast.Compare) and not is_mask) or getattr(parent, "test", None) is node:
        return "test"
    return "range" if getattr(parent, "iter", None) is node else "value"


def _is_whole_value(subject: Subject, node: ast.AST) -> bool:
    """Whether it is all that a statement assigns, tests, appends or returns, or one of several results."""
    parent = subject.program.parent[node]
    if isinstance(parent, ast.Tuple | ast.Dict) or (
        isinstance(parent, ast.Call) and callee_name(parent) == "append" and node in parent.args
    ):
        parent = subject.program.parent[parent]
    elif isinstance(parent, ast.Expr):
        return False
    return isinstance(parent, ast.stmt | ast.ListComp | ast.Lambda) or isinstance(node, ast.stmt)
