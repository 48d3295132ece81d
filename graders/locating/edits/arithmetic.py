"""Edits that add to a formula: a factor, a term or one more operation."""

import ast
import math
from collections.abc import Callable, Iterator

from graders.locating.edits.edit import Edit, Subject
from graders.locating.edits.gaps import gap_before
from graders.locating.kinds import Kind
from graders.locating.program import Phrase, Precedence, callee_name
from graders.locating.tracing import Trace
from graders.sandbox.observed import Observed


def known_factor_edits(subject: Subject, node: ast.AST, solution: Trace) -> Iterator[Edit]:
    """Yields those that turn the expression's first value into one of the solution's."""
    value = subject.value_read_at(node)
    if value and subject.program.stands_alone(node) and (is_right := _test_of_factors(value, solution)):
        for template, factor, _ in _factors(subject, node):
            if factor not in (0, 1) and is_right(factor):
                edit = _scaled(subject, node, template, factor, 0.8 + _remoteness(subject, node, value))
                yield edit._replace(fills_a_lack=True)
                statement = subject.program.statement_of[node]
                if isinstance(node, ast.Name) and subject.program.has_own_lines(statement):
                    # A total that several lines use is scaled once, before the first of them.
                    step = gap_before(subject.program, statement).edit(
                        f"{node.id} = {template.format(node.id)}", 1.6, edit.kind, node.id
                    )
                    yield step._replace(fills_a_lack=True)


def arithmetic_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    program, value = subject.program, subject.value_read_at(node)
    if not value or not (value.is_number or value.is_array):
        return
    old = program.phrase(node)
    summand, squared = old.within(Precedence.SUM), Phrase(f"{old.within(Precedence.ATOM)} ** 2", Precedence.POWER)
    if value.type_name == "int":
        # A count that scales something is seldom meant to be one more or less.
        cost = 2.6 + isinstance(getattr(program.parent[node], "op", None), ast.Div | ast.Mult | ast.Pow)
        for sign in "+-":
            yield subject.rewrite(node, Phrase(f"{summand} {sign} 1", Precedence.SUM), Kind.OFF_BY_ONE, cost)
    elif isinstance(program.parent[node], ast.BinOp):
        yield subject.rewrite(node, Phrase(f"1 + {summand}", Precedence.SUM), Kind.MISSING_TERM, 4)
        yield subject.rewrite(
            node, Phrase(f"1 - {old.within(Precedence.PRODUCT)}", Precedence.SUM), Kind.MISSING_TERM, 4.5
        )
    if not program.stands_alone(node):
        if value.type_name != "int" and isinstance(program.parent[node], ast.BinOp):
            yield subject.rewrite(node, squared, Kind.MISSING_OPERATION, 4.5)
        return
    yield from _bounded(subject, node, value)
    extra = _remoteness(subject, node, value)
    for template, factor, cost in _factors(subject, node):
        yield _scaled(subject, node, template, factor, cost + extra + 0.3)
    yield subject.rewrite(node, squared, Kind.MISSING_OPERATION, 3.5 + extra)
    yield subject.rewrite(node, f"abs({old.text})", Kind.MISSING_OPERATION, 3.5 + extra)
    if (numpy := program.numpy_prefix) is not None and value.type_name != "int":
        yield subject.rewrite(node, f"{numpy}sqrt({old.text})", Kind.MISSING_OPERATION, 3.3 + extra)
    for name, other in subject.variables(node).items():
        if other and other.shape == value.shape and (other.is_number or other.is_array):
            cost = 4.5 + extra / 2 - 1.5 * (name in subject.usage.unread_at(node))
            for sign in "+-":
                yield subject.rewrite(node, Phrase(f"{summand} {sign} {name}", Precedence.SUM), Kind.MISSING_TERM, cost)
            for operator in "*/" if other.is_array else "":
                new = Phrase(f"{old.within(Precedence.PRODUCT)} {operator} {name}", Precedence.PRODUCT)
                yield subject.rewrite(node, new, Kind.MISSING_TERM, cost + 0.3)


def _bounded(subject: Subject, node: ast.AST, value: Observed) -> Iterator[Edit]:
    """Keeps a divisor from zero, and the end of a range from passing the end of the data."""
    program, parent = subject.program, subject.program.parent[node]
    text, is_divisor = program.text(node), isinstance(parent, ast.Assign | ast.BinOp)
    if is_divisor and value.type_name != "int" and any(0 in each.numbers for each in subject.trace.values[node]):
        if value.is_number:
            yield subject.rewrite(
                node, Phrase(f"{program.phrase(node).within(Precedence.AND)} or 1", Precedence.OR), Kind.ZERO, 2.6
            )
        elif program.numpy_prefix is not None and isinstance(node, ast.BinOp | ast.Call) and any(value.numbers):
            yield subject.rewrite(node, f"{program.numpy_prefix}where({text} == 0, 1, {text})", Kind.ZERO, 2.6)
    if value.type_name == "int" and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
        for count, number in subject.numbers(node):
            if number >= value.numbers[0]:
                yield subject.rewrite(node, f"min({text}, {count.text})", Kind.PAST_END, 3.6)


def _remoteness(subject: Subject, node: ast.AST, value: Observed) -> float:
    """A variable or a helper's result is better mended where it is made, and a whole number is seldom scaled."""
    is_inner = not isinstance(subject.program.parent[node], ast.stmt)
    is_from_helper = isinstance(node, ast.Call) and callee_name(node) in subject.program.functions
    return 0.7 * isinstance(node, ast.Name) + 1.2 * is_from_helper + 0.3 * is_inner + 2 * (value.type_name == "int")


def _scaled(subject: Subject, node: ast.AST, template: str, factor: float, cost: float) -> Edit:
    new = Phrase(template.format(subject.program.phrase(node).within(Precedence.PRODUCT)), Precedence.PRODUCT)
    return subject.rewrite(node, new, Kind.SIGN if factor == -1 else Kind.FACTOR, cost)


def _factors(subject: Subject, node: ast.AST) -> Iterator[tuple[str, float, float]]:
    """Each as a template, with its value and its cost."""
    yield from [("2 * {}", 2, 2.5), ("{} / 2", 0.5, 3)]
    if not subject.program.text(node).startswith("-"):
        yield from [("-{}", -1, 2.8), ("-2 * {}", -2, 4.5)]
    for phrase, number in subject.numbers(node):
        name, bonus = phrase.text, 1.5 * (phrase.text in subject.usage.unread_at(node))
        is_count = float(number).is_integer()
        yield f"{name} * {{}}", number, 3.5 + 0.5 * is_count - bonus
        if number:
            yield f"{{}} / {name}", 1 / number, 4.5 - 1.3 * is_count - bonus
            if is_count:
                yield f"2 * {{}} / {name}", 2 / number, 4.3


def _test_of_factors(value: Observed, solution: Trace) -> Callable[[float], bool] | None:
    """Returns a test of whether a factor turns the value into one of the solution's, unless none can."""
    if value.is_array and (others := solution.by_direction.get(value.direction)):
        return lambda factor: any(
            math.isclose(factor * value.numbers[0], one.numbers[0], rel_tol=1e-6) for one in others
        )
    # Code with loops meets an array's entries one by one.
    if value.type_name == "float" and value.is_distinctive and not solution.holds(value):
        return lambda factor: factor > 0 and solution.holds(Observed.of(factor * value.numbers[0]))
    return None
