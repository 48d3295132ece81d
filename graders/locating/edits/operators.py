"""Edits of operators, comparisons and conditions."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from graders.locating.edits.edit import Edit, Subject
from graders.locating.kinds import Kind
from graders.locating.program import Phrase, Precedence, Splice, precedence_of

# What else each operator may have been meant as, with the cost of that.
INSTEAD: dict[str, dict[str, float]] = {
    "+": {"-": 1.5, "*": 3.5},
    "-": {"+": 1.5, "*": 4, "/": 4.5},
    "*": {"@": 1.5, "/": 2.5, "+": 3.5, "**": 3.5, "-": 4.5},
    "@": {"*": 2},
    "/": {"*": 2.5, "//": 2.5, "-": 4.5},
    "//": {"/": 1, "%": 3.5},
    "%": {"//": 3, "/": 4},
    "**": {"*": 2.5},
    "^": {"**": 0},
    "&": {"and": 2, "|": 3},
    "|": {"or": 2, "&": 3},
    "<": {"<=": 1.5, ">": 2, ">=": 2.5, "==": 3.5, "!=": 3.5},
    "<=": {"<": 1.5, ">=": 2, ">": 2.5, "==": 3.5},
    ">": {">=": 1.5, "<": 2, "<=": 2.5, "==": 3.5, "!=": 2.5},
    ">=": {">": 1.5, "<=": 2, "<": 2.5, "==": 3.5, "!=": 3.5},
    "==": {"!=": 2.5, "<=": 3, ">=": 3, "<": 3.5, ">": 3.5, "in": 3.5},
    "!=": {"==": 2.5, "<": 3, ">": 3, "not in": 3},
    "in": {"not in": 2, "==": 3.5},
    "not in": {"in": 2, "!=": 3.5},
    "is": {"==": 1.5, "is not": 2.5},
    "is not": {"!=": 1.5, "is": 2.5},
    "and": {"or": 2},
    "or": {"and": 2},
}
KINDS = {
    **dict.fromkeys([("+", "-"), ("-", "+")], Kind.SIGN),
    **dict.fromkeys([("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")], Kind.BOUNDARY),
    ("^", "**"): Kind.CARET,
    ("*", "@"): Kind.ELEMENTWISE,
}
OPERATOR = re.compile(r"not in|is not|[a-z]+|[-+*/@%^&|<>=!]+")


def operator_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    program = subject.program
    match node:
        case ast.BinOp():
            yield from _other_operators(subject, node, node.left, node.right)
            yield from _without_an_operand(subject, node, [node.left, node.right])
            yield from _regrouped(subject, node)
            yield from _wider_calls(subject, node)
            yield from _with_less(subject, node)
        case ast.Compare():
            for left, right in pairwise([node.left, *node.comparators]):
                yield from _other_operators(subject, node, left, right)
            yield from _other_comparisons(subject, node)
        case ast.BoolOp():
            yield from _other_operators(subject, node, *node.values[:2])
            yield from _without_an_operand(subject, node, node.values)
        case ast.UnaryOp() if not isinstance(node.operand, ast.Constant):
            kind = Kind.CONDITION if isinstance(node.op, ast.Not) else Kind.SIGN
            yield subject.rewrite(node, program.phrase(node.operand), kind, 1.5)
        case ast.Call(args=[ast.BinOp() as inner], keywords=[]):
            yield from _narrower_calls(subject, node, inner)
        case ast.IfExp():
            yield from _without_an_operand(subject, node, [node.body, node.orelse])
    if isinstance(parent := program.parent[node], ast.If | ast.While | ast.IfExp) and parent.test is node:
        yield from _other_conditions(subject, node)


def operator_between(subject: Subject, left: ast.AST, right: ast.AST) -> Splice | None:
    """Where the operator between two operands stands, with its text."""
    found = OPERATOR.search(subject.program.code, subject.program.end(left), subject.program.start(right))
    return found and Splice(found.start(), found.end(), found[0])


def _other_operators(subject: Subject, node: ast.AST, left: ast.AST, right: ast.AST) -> Iterator[Edit]:
    if not (old := operator_between(subject, left, right)):
        return
    values = [subject.trace.first(each) for each in (left, right)]
    for new, cost in INSTEAD.get(old.text, {}).items():
        if new == "@" and any(each and not each.has_length for each in values):
            continue
        is_test = not isinstance(node, ast.BinOp)
        kind = KINDS.get((old.text, new), Kind.CONDITION if is_test else Kind.OPERATOR)
        quoted = subject.program.text(node) if is_test else old.text
        yield subject.splice(node, old._replace(text=f" {new} " if new[0].isalpha() else new), kind, cost, quoted)


def _without_an_operand(subject: Subject, node: ast.AST, operands: list[ast.expr]) -> Iterator[Edit]:
    program = subject.program
    for dropped in operands:
        kept = [program.phrase(each) for each in operands if each is not dropped]
        if isinstance(node, ast.BoolOp) and len(kept) > 1:
            word = " and " if isinstance(node.op, ast.And) else " or "
            kept = [Phrase(word.join(each.within(precedence_of(node)) for each in kept), precedence_of(node))]
        share = len(program.text(dropped)) / len(program.text(node))
        yield subject.rewrite(node, kept[0], Kind.EXTRA, 2 + 1.5 * share, quoted=dropped)


def _regrouped(subject: Subject, node: ast.BinOp) -> Iterator[Edit]:
    program, level = subject.program, precedence_of(node)
    if not (outer := operator_between(subject, node.left, node.right)):
        return

    def joined(left: Phrase, operator: str, right: Phrase, precedence: int) -> Phrase:
        return Phrase(f"{left.within(precedence)} {operator} {right.within(precedence + 1)}", precedence)

    left, right = program.phrase(node.left), program.phrase(node.right)
    if not isinstance(node.op, ast.Add | ast.Mult):
        kind = Kind.SIGN if isinstance(node.op, ast.Sub) else Kind.SWAPPED
        yield subject.rewrite(node, joined(right, outer.text, left, level), kind, 1.4 if kind is Kind.SIGN else 3)
    for inner in (node.left, node.right):
        if not isinstance(inner, ast.BinOp) or not (operator := operator_between(subject, inner.left, inner.right)):
            continue
        if operator.text == outer.text and outer.text in "+*":
            continue
        first, second = program.phrase(inner.left), program.phrase(inner.right)
        if inner is node.left:
            new = joined(first, operator.text, joined(second, outer.text, right, level), precedence_of(inner))
        else:
            new = joined(joined(left, outer.text, first, level), operator.text, second, precedence_of(inner))
        # A denominator or a factor often lacks its brackets.
        is_usual = isinstance(inner.op, ast.Div) or precedence_of(inner) > level
        yield subject.rewrite(node, new, Kind.BRACKETS, 3 - 0.7 * is_usual)


def _with_less(subject: Subject, node: ast.BinOp) -> Iterator[Edit]:
    """Yields the first of three operands alone, and separate lists for one that is repeated."""
    program = subject.program
    match node:
        case ast.BinOp(left=ast.BinOp(left=first)):
            yield subject.rewrite(node, program.phrase(first), Kind.EXTRA_OPERATION, 3.3)
        case ast.BinOp(left=ast.List(elts=[ast.List() | ast.BinOp() | ast.Call() as item]), op=ast.Mult()):
            yield subject.rewrite(
                node, f"[{program.text(item)} for _ in range({program.text(node.right)})]", Kind.SAME_LIST, 1
            )


def _narrower_calls(subject: Subject, call: ast.Call, inner: ast.BinOp) -> Iterator[Edit]:
    """Makes `f(a + b)` into `f(a) + b` and `a + f(b)`."""
    program, level = subject.program, precedence_of(inner)
    if operator := operator_between(subject, inner.left, inner.right):
        name, left, right = program.text(call.func), program.phrase(inner.left), program.phrase(inner.right)
        for text in (
            f"{name}({left.text}) {operator.text} {right.within(level + 1)}",
            f"{left.within(level)} {operator.text} {name}({right.text})",
        ):
            yield subject.rewrite(call, Phrase(text, level), Kind.BRACKETS, 2.7)


def _wider_calls(subject: Subject, node: ast.BinOp) -> Iterator[Edit]:
    """Makes `f(a) + b` into `f(a + b)`."""
    program, level = subject.program, precedence_of(node)
    match node.left, operator_between(subject, node.left, node.right):
        case ast.Call(func=name, args=[argument], keywords=[]), Splice(text=operator) if not isinstance(
            argument, ast.GeneratorExp
        ):
            inner = (
                f"{program.phrase(argument).within(level)} {operator} {program.phrase(node.right).within(level + 1)}"
            )
            yield subject.rewrite(node, f"{program.text(name)}({inner})", Kind.BRACKETS, 2.7)


def _other_comparisons(subject: Subject, node: ast.Compare) -> Iterator[Edit]:
    program, sides = subject.program, [node.left, node.comparators[-1]]
    values = [subject.trace.first(each) for each in sides]
    if all(each and each.has_length for each in values):
        for index in (0, 1, -1):
            splices = tuple(
                program.replace(each, Phrase(f"{program.phrase(each).within(Precedence.ATOM)}[{index}]"))
                for each in sides
            )
            yield subject.rewrite(node, "", Kind.WHOLE, 2.5, quoted=node.left)._replace(splices=splices)
    match node:
        case ast.Compare(
            ops=[ast.Eq() | ast.NotEq() | ast.Is()],
            comparators=[ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Constant(value=None)],
        ):
            test = "!=" if isinstance(node.ops[0], ast.NotEq) else "=="
            for name, value in subject.variables(node).items():
                if value and value.has_length:
                    cost = 1.5 if name == program.text(node.left) else 3
                    yield subject.rewrite(
                        node, Phrase(f"len({name}) {test} 0", Precedence.COMPARISON), Kind.CONDITION, cost
                    )


def _other_conditions(subject: Subject, test: ast.AST) -> Iterator[Edit]:
    old, variables = subject.program.phrase(test), subject.variables(test)
    yield subject.rewrite(test, Phrase(f"not {old.within(Precedence.NOT)}", Precedence.NOT), Kind.CONDITION, 3)

    def extended(text: str, cost: float) -> Edit:
        return subject.rewrite(test, Phrase(text, Precedence.OR), Kind.INCOMPLETE_CONDITION, cost)

    for name, value in variables.items():
        if value and value.has_length and not value.is_array:
            cost = 2 if value.size == 0 else 4.5
            yield extended(f"len({name}) == 0 or {old.within(Precedence.OR)}", cost)
            yield extended(f"len({name}) > 0 and {old.within(Precedence.AND)}", cost)
    for node in ast.walk(test):
        match node:  # A test that failed on an entry may have to stop at the end first.
            case ast.Subscript(value=ast.Name(id=items), slice=ast.Name(id=index)) if _has_failed(subject, node):
                yield extended(f"{index} < len({items}) and {old.within(Precedence.AND)}", 2)
                yield extended(f"{index} >= len({items}) or {old.within(Precedence.OR)}", 2)
    if isinstance(subject.program.parent[test], ast.While):
        for cap, cost in caps_for(subject, test):
            yield extended(cap if isinstance(test, ast.Constant) else f"{cap} and {old.within(Precedence.AND)}", cost)


def _has_failed(subject: Subject, entry: ast.Subscript) -> bool:
    return subject.trace.counts.get(entry.slice, 0) > subject.trace.counts.get(entry, 0)


def caps_for(subject: Subject, test: ast.AST) -> Iterator[tuple[str, float]]:
    """A loop often lacks its cap: something that grows, against a limit that does not. Each comes with its cost."""
    for counter, limit in _counts_and_limits(subject, test):
        for comparison in ("<", "<="):
            yield f"{counter} {comparison} {limit}", 2 if limit in subject.usage.unread_at(test) else 4.5


def _counts_and_limits(subject: Subject, node: ast.AST) -> list[tuple[str, str]]:
    counts, limits = [], []
    for name, value in subject.variables(node).items():
        if value and value.type_name in ("int", "list", "tuple"):
            changes = len({each.key for each in subject.values_of(name, node)}) > 1
            text = name if value.is_number else f"len({name})"
            counts += [text] * (changes or value.numbers == (0,) or value.type_name == "list")
            limits += [text] * (not changes)
    return [(count, limit) for count in counts for limit in limits if count != limit]
