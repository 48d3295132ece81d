"""Edits that give a value another form: a copy, a transpose, a part of it, a list of it."""

import ast
from collections.abc import Iterator

from graders.locating.edits.edit import Edit, Subject
from graders.locating.kinds import Kind
from graders.locating.program import Phrase, Precedence
from graders.locating.tracing import variable_name
from graders.sandbox.observed import Observed


def copy_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    if (value := subject.value_read_at(node)) and _is_kept(subject, node):
        cost = 1.5 if subject.changes_in_place else 3.5
        if value.is_array or value.type_name == "dict":
            yield subject.rewrite(
                node, f"{subject.program.phrase(node).within(Precedence.ATOM)}.copy()", Kind.SHARED, cost
            )
        elif value.type_name == "list":
            yield subject.rewrite(node, f"list({subject.program.text(node)})", Kind.SHARED, cost + 0.5)


def conversion_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    if not (value := subject.value_read_at(node)):
        return
    if value.is_array:
        yield from _reshaped(subject, node, value)
    elif value.has_length:
        yield from _other_sequences(subject, node, value)
    else:
        yield from _other_single_values(subject, node, value)


def _reshaped(subject: Subject, node: ast.AST, value: Observed) -> Iterator[Edit]:
    program, parent = subject.program, subject.program.parent[node]
    old, numpy = program.phrase(node).within(Precedence.ATOM), program.numpy_prefix
    endings = (
        {".ravel()": (Kind.SHAPE, 2.5 if 1 in value.shape else 5), ".T": (Kind.SHAPE, 2.8)}
        if len(value.shape) > 1
        else {"[:, None]": (Kind.SHAPE, 3.5)}
    )
    endings |= {
        "[:-1]": (Kind.WHOLE, 4.5),
        "[1:]": (Kind.WHOLE, 4.7),
        "[0]": (Kind.WHOLE, 4.7),
        "[-1]": (Kind.WHOLE, 4.7),
        "[::-1]": (Kind.REVERSED, 5),
    }
    if _is_kept(subject, node):
        endings[".astype(float)"] = Kind.TYPE, 3.5
    if subject.program.stands_alone(node):
        endings |= {".sum()": (Kind.MISSING_OPERATION, 4), ".mean()": (Kind.MISSING_OPERATION, 4)}
        if len(value.shape) > 1:
            endings |= {
                f".{name}(axis={axis})": (Kind.MISSING_OPERATION, 4) for name in ("sum", "mean") for axis in (0, 1)
            }
    for name, other in subject.variables(node).items():
        if other and other.type_name == "int" and len(subject.values_of(name, node)) > 1 and variable_name(node):
            endings[f"[{name}]"] = Kind.WHOLE, 4.5
            if _is_kept(subject, node):  # An array that was made in advance may be only partly filled.
                is_unfilled = len(value.shape) > 1 and not isinstance(parent, ast.Assign)
                endings |= dict.fromkeys([f"[:{name}]", f"[: {name} + 1]"], (Kind.WHOLE, 4.5 - 2 * is_unfilled))
        elif other and other.has_length and variable_name(node) and _are_indices(other):
            endings[f"[{name}]"] = Kind.WHOLE, 3
    for ending, (kind, cost) in endings.items():
        yield subject.rewrite(node, old + ending, kind, cost)
    if len(value.shape) == 1 and isinstance(parent, ast.Assign) and not isinstance(node, ast.BinOp):
        sort = "sorted" if numpy is None else f"{numpy}sort"
        for ending in ("", "[::-1]"):
            yield subject.rewrite(node, f"{sort}({program.text(node)}){ending}", Kind.UNSORTED, 3.5)
    if numpy is not None and isinstance(parent, ast.Compare):
        yield subject.rewrite(node, f"{numpy}linalg.norm({program.text(node)})", Kind.MISSING_OPERATION, 2)


def _are_indices(value: Observed) -> bool:
    return (
        len(value.shape) == 1 and bool(value.numbers) and all(each >= 0 and each.is_integer() for each in value.numbers)
    )


def _is_kept(subject: Subject, node: ast.AST) -> bool:
    """Whether an existing object is stored or handed on as it is, so that it may end up shared."""
    parent = subject.program.parent[node]
    is_stored = isinstance(parent, ast.Assign | ast.List | ast.Tuple | ast.For | ast.Dict | ast.Return)
    is_appended = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") in ("append", "insert")
    is_view = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("ravel", "reshape", "asarray")
    return (is_stored or is_appended) and (is_view or isinstance(node, ast.Name | ast.Attribute | ast.Subscript))


def _other_sequences(subject: Subject, node: ast.AST, value: Observed) -> Iterator[Edit]:
    program = subject.program
    old, text = program.phrase(node).within(Precedence.ATOM), program.text(node)
    news = {f"{old}[{index}]": (Kind.WHOLE, 3) for index in (0, 1)} | {f"{old}[-1]": (Kind.WHOLE, 3.8)}
    news |= {f"{old}[:-1]": (Kind.WHOLE, 4), f"{old}[1:]": (Kind.WHOLE, 4), f"{old}[::-1]": (Kind.REVERSED, 3.5)}
    news |= {f"len({text})": (Kind.TYPE, 3.5), f"[{text}]": (Kind.TYPE, 3.5)}
    if value.type_name != "list":
        news[f"list({text})"] = Kind.TYPE, 3.5
    if program.numpy_prefix is not None and value.numbers:
        news[f"{program.numpy_prefix}array({text})"] = (
            Kind.TYPE,
            3 - 1.5 * (isinstance(parent := program.parent[node], ast.BinOp) and parent not in subject.trace.values),
        )
    if isinstance(program.parent[node], ast.Tuple | ast.Return):
        news[f"len({text}) - 1"] = Kind.TYPE, 4.5
    for name, other in subject.variables(node).items():
        if other and other.type_name == "int":
            bonus = 1.5 * (name in subject.usage.unread_at(node))
            news |= {f"{old}[{name}]": (Kind.WHOLE, 4), f"{old}[:{name}]": (Kind.WHOLE, 4.3 - bonus)}
    for new, (kind, cost) in news.items():
        yield subject.rewrite(node, Phrase(new, Precedence.SUM if new.endswith("- 1") else Precedence.ATOM), kind, cost)


def _other_single_values(subject: Subject, node: ast.AST, value: Observed) -> Iterator[Edit]:
    text, parent = subject.program.text(node), subject.program.parent[node]
    if isinstance(parent, ast.AugAssign | ast.BinOp | ast.Assign | ast.Return | ast.Call):
        has_failed = parent not in subject.trace.values and isinstance(parent, ast.AugAssign | ast.BinOp)
        yield subject.rewrite(node, f"[{text}]", Kind.TYPE, 2.5 if has_failed else 4.5)
        yield subject.rewrite(node, f"({text},)", Kind.TYPE, 2.7 if has_failed else 5.5)
    if (value.type_name == "float" and value.numbers[0].is_integer()) or (
        value.is_number and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
    ):
        yield subject.rewrite(
            node,
            f"int({text})",
            Kind.TYPE,
            3.5 - 2 * (parent not in subject.trace.values and isinstance(parent, ast.expr)),
        )
    if value.type_name == "int" and isinstance(parent, ast.For):
        yield subject.rewrite(node, f"range({text})", Kind.RANGE, 1)
    if value.type_name in (
        "filter",
        "map",
        "reversed",
        "list_reverseiterator",
        "dict_keys",
        "odict_keys",
        "zip",
        "generator",
    ):
        yield subject.rewrite(node, f"list({text})", Kind.TYPE, 2.5)
