"""Proposes every edit of a program, in the order of the evidence against the place that each one changes."""

import ast
import heapq
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from graders.locating.edits.arithmetic import arithmetic_edits, known_factor_edits
from graders.locating.edits.borrowing import Borrower
from graders.locating.edits.contents import call_edits, content_edits
from graders.locating.edits.conversions import conversion_edits, copy_edits
from graders.locating.edits.edit import Edit, Later, Proposal, Subject
from graders.locating.edits.gaps import gaps_in
from graders.locating.edits.moves import added_edits, move_edits
from graders.locating.edits.names import name_edits
from graders.locating.edits.operators import operator_edits
from graders.locating.edits.shuffles import SHUFFLES, calls_of, shuffle_edits
from graders.locating.edits.statements import statement_edits
from graders.locating.evidence import Evidence
from graders.locating.inspection import adds_inspection
from graders.locating.kinds import Kind
from graders.locating.program import Function
from graders.locating.usage import only_displays

# A value can be the solution's, and still need one of these.
KEEP_THE_NUMBERS = {
    Kind.SHARED,
    Kind.IN_PLACE,
    Kind.NOT_IN_PLACE,
    Kind.SHAPE,
    Kind.TYPE,
    Kind.SIGN,
    Kind.FACTOR,
    Kind.UNDEFINED,
    Kind.SWAPPED,
    Kind.STALE,
    Kind.ATTRIBUTE,
    Kind.SAME_LIST,
}
# These change the size of a number, which seldom makes an exception go away.
ONLY_FOR_VALUES = {Kind.FACTOR, Kind.SHARED, Kind.IN_PLACE, Kind.MISSING_OPERATION, Kind.MISSING_TERM}
# These mend the form of a value, which is seldom wrong where the code runs to its end.
MOSTLY_FOR_ERRORS = {Kind.TYPE, Kind.SWAPPED}
# What it adds to an edit's cost that its statement has no part in the result.
IDLE = 3
# These make a statement matter that did not.
FOR_IDLE_STATEMENTS = {Kind.TARGET, Kind.KEYWORD, Kind.DISCARDED, Kind.NOT_IN_PLACE, Kind.OVERWRITES}


Editor = Callable[[Subject, ast.AST], Iterator[Proposal]]
# Each proposes edits of one node, at no less than this cost.
NODE_EDITORS: list[tuple[float, Editor]] = [(0, name_edits), (0, operator_edits), (0, call_edits), (2, content_edits)]
# These do so where the node was seen to have a value.
VALUE_EDITORS: list[tuple[float, Editor]] = [(1.5, copy_edits), (2.5, arithmetic_edits), (2.5, conversion_edits)]


class Place(NamedTuple):
    """What the evidence adds to the cost of an edit there, and the least that this can be."""

    extra: Callable[[Edit], float]
    least_extra: float


def likeliest_edits(evidence: Evidence, borrower: Borrower | None, lines: Collection[int] = ()) -> Iterator[Edit]:
    """Yields each edit once, with the evidence added to its cost, cheapest first. `lines` keeps it to those."""
    waiting: list[tuple[float, int, Proposal, Place]] = []
    order, seen = count(), set()
    has_raised = evidence.failed and not evidence.ran_out
    unsuited = dict.fromkeys(ONLY_FOR_VALUES, 1.0) if has_raised else dict.fromkeys(MOSTLY_FOR_ERRORS, 0.4)

    def add(each: Proposal, place: Place) -> None:
        cost = each.least_cost + place.least_extra if isinstance(each, Later) else each.cost + place.extra(each)
        cost += 0 if isinstance(each, Later) or each.fills_a_lack else unsuited.get(each.kind, 0)
        heapq.heappush(waiting, (cost, next(order), each, place))

    statements = [each for each in evidence.subject.statements if not lines or each.lineno in lines]
    for source in [*_of_nodes(evidence, statements, borrower), *_of_statements(evidence, statements, borrower, lines)]:
        add(*source)
    while waiting:
        cost, _, first, place = heapq.heappop(waiting)
        if isinstance(first, Later):
            for each in first.proposals:
                add(each, place)
        elif first.splices not in seen and (not lines or first.lines[0] in lines):
            seen.add(first.splices)
            if not borrower or not any(adds_inspection(each.text) for each in first.splices):
                yield first._replace(cost=cost)


def _of_nodes(
    evidence: Evidence, statements: list[ast.stmt], borrower: Borrower | None
) -> Iterator[tuple[Later, Place]]:
    subject = evidence.subject
    factor_edits: Editor = partial(known_factor_edits, solution=evidence.solution.trace)
    all_editors = [*NODE_EDITORS, *VALUE_EDITORS, (0.8, factor_edits)]
    for statement in filter(subject.trace.ran, statements):
        is_idle = statement not in subject.usage.useful and statement is not evidence.failed
        innocence = evidence.innocence(statement)
        extra_for = partial(_extra, innocence, is_idle, evidence.has_right_sign(statement))
        place = Place(partial(extra_for, evidence.rightness(statement)), innocence)
        yield Later(0, statement_edits(subject, statement)), place
        for node in [] if is_idle and only_displays(statement) else subject.program.nodes_of[statement]:
            rightness, is_stored = evidence.rightness(node), isinstance(getattr(node, "ctx", None), ast.Store)
            place = Place(partial(extra_for, rightness), innocence + 0.3 * rightness + IDLE * (is_idle > is_stored))
            for least, editor in all_editors if subject.value_read_at(node) else NODE_EDITORS:
                yield Later(least, editor(subject, node)), place
            if borrower and not is_idle:
                yield Later(2, borrower.in_place_of(node)), Place(place.extra, innocence + rightness)


def _of_statements(
    evidence: Evidence, statements: list[ast.stmt], borrower: Borrower | None, lines: Collection[int]
) -> Iterator[tuple[Later, Place]]:
    """Yields the edits that move, remove or add whole statements."""
    subject = evidence.subject

    def extra(edit: Edit) -> float:
        if not edit.statement:
            return 0
        is_changed = edit.kind in (Kind.NEEDLESS, Kind.STATEMENT, Kind.INSIDE_LOOP, Kind.OUTSIDE_LOOP)
        return evidence.innocence(edit.statement) + 0.5 * is_changed * evidence.rightness(edit.statement)

    functions = [each for each in subject.statements if isinstance(each, Function) and subject.trace.ran(each.body[0])]
    gaps = {each: list(gaps_in(subject, each)) for each in functions}
    for statement in statements:
        if (function := subject.usage.function_of[statement]) in gaps:
            place = Place(extra, evidence.innocence(statement))
            yield Later(1.5, move_edits(subject, statement, gaps[function])), place
    for function, own in gaps.items():
        yield Later(0, added_edits(subject, function, own)), Place(extra, 0)
        if calls_of(evidence.solution.program, SHUFFLES):
            yield Later(1.5, shuffle_edits(subject, own)), Place(extra, 0)
        for gap in own:
            if borrower and (not lines or gap.line in lines):
                yield Later(2, borrower.steps_at(gap, function)), Place(extra, evidence.innocence(gap.statement))


def _extra(innocence: float, is_idle: bool, has_right_sign: bool, rightness: float, edit: Edit) -> float:
    innocence += 1.5 * (has_right_sign and edit.kind is Kind.SIGN)
    share = 0.3 if edit.kind in KEEP_THE_NUMBERS or edit.fills_a_lack else 1
    return innocence + share * rightness + IDLE * (is_idle and edit.kind not in FOR_IDLE_STATEMENTS)
