"""Edits of what stands between brackets: a call's arguments, a list's items and an index."""

import ast
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from graders.locating.edits.edit import Edit, Subject
from graders.locating.kinds import Kind
from graders.locating.program import Function, Phrase, Precedence, Splice, callee_name
from graders.locating.usage import parameters_of

CALLABLES = {"function", "method", "builtin_function_or_method", "ufunc"}
REDUCTIONS = {
    "sum",
    "mean",
    "average",
    "min",
    "max",
    "amin",
    "amax",
    "std",
    "var",
    "ptp",
    "argmax",
    "argmin",
    "norm",
    "median",
}


def content_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Call():
            yield from _other_arguments(subject, node)
            yield from _unwrapped(subject, node)
        case ast.Subscript():
            yield from _other_entries(subject, node)
        case ast.Attribute(attr="T"):
            yield subject.rewrite(node, subject.program.phrase(node.value), Kind.SHAPE, 2)
        case ast.Tuple() | ast.List():
            yield from _other_items(subject, node)


def _unwrapped(subject: Subject, call: ast.Call) -> Iterator[Edit]:
    program = subject.program
    owner = subject.trace.first(call.func.value) if isinstance(call.func, ast.Attribute) else None
    inner = [call.func.value] if isinstance(call.func, ast.Attribute) and owner and owner.type_name != "module" else []
    for each in [*inner, *call.args[:2]]:
        if not isinstance(each, ast.Constant | ast.Lambda | ast.Starred | ast.GeneratorExp):
            yield subject.rewrite(
                call, program.phrase(each), Kind.EXTRA_OPERATION, 3 + 0.5 * (each in call.args[1:]), quoted=call.func
            )
    if getattr(call.func, "attr", "") in ("dot", "matmul") and len(operands := [*inner, *call.args]) == 2:
        left, right = (program.phrase(each).within(Precedence.SIGN) for each in operands)
        yield subject.rewrite(call, Phrase(f"{left} * {right}", Precedence.PRODUCT), Kind.FUNCTION, 3, quoted=call.func)
        if inner:
            yield subject.rewrite(call, Phrase(f"{right} @ {left}", Precedence.PRODUCT), Kind.SWAPPED, 2.8)
    if callee_name(call) in ("mean", "sum", "average") and (summed := next(iter([*inner, *call.args]), None)):
        for count, number in subject.numbers(call):
            if number > 1 and float(number).is_integer():  # The sum may have been taken already, by a product.
                new = Phrase(f"{program.phrase(summed).within(Precedence.PRODUCT)} / {count.text}", Precedence.PRODUCT)
                yield subject.rewrite(call, new, Kind.EXTRA_OPERATION, 3.5, quoted=call.func)
    if (
        inner
        and owner
        and owner.has_length
        and not hasattr(np.ndarray if owner.is_array else list, callee_name(call))
        and program.numpy_prefix is not None
        and hasattr(np, callee_name(call))
    ):
        arguments = ", ".join(map(program.text, [*inner, *call.args, *call.keywords]))
        yield subject.rewrite(
            call, f"{program.numpy_prefix}{callee_name(call)}({arguments})", Kind.NO_METHOD, 1, call.func
        )
    if not call.args and call not in subject.trace.values:
        yield subject.rewrite(call, program.phrase(call.func), Kind.TYPE, 2)


def with_argument(subject: Subject, call: ast.Call, argument: str, kind: Kind, cost: float) -> Edit:
    end = subject.program.end(call) - 1
    comma = "" if subject.program.code[:end].rstrip().endswith(("(", ",")) else ", "
    return subject.splice(call, Splice(end, end, comma + argument), kind, cost, subject.program.text(call.func))


def _other_arguments(subject: Subject, call: ast.Call) -> Iterator[Edit]:
    program = subject.program
    name, given = callee_name(call), {each.arg for each in call.keywords}
    added: dict[str, tuple[Kind, float]] = {}
    if name in REDUCTIONS and any(
        value.is_array and len(value.shape) > 1 for each in ast.walk(call) if (value := subject.trace.first(each))
    ):
        added |= {
            f"axis={axis}{keep}": (Kind.AXIS, 2 + 0.4 * bool(keep))
            for axis in (0, 1)
            for keep in ("", ", keepdims=True")
        }
        added["keepdims=True"] = Kind.SHAPE, 2 if "axis" in given else 6
    if name in ("sort", "sorted"):
        added["reverse=True"] = Kind.REVERSED, 2
    if name in ("sort", "sorted", "min", "max") and "key" not in given and program.numpy_prefix is None:
        added |= {f"key=lambda item: item[{index}]": (Kind.ARGUMENTS, 3) for index in (0, 1)}
    if name == "choice":
        added["replace=False"] = Kind.SHUFFLE, 2
    if name in ("array", "asarray", "zeros_like"):
        added["dtype=float"] = Kind.TYPE, 3.5
    if name == "set" and len(call.args) == 1:
        yield subject.rewrite(call.func, "dict.fromkeys", Kind.UNORDERED, 2, quoted=call)
    if name == "pop" and isinstance(call.func, ast.Attribute) and len(call.args) == 1:
        place = f"{program.text(call.func.value)}.index({program.text(call.args[0])})"
        yield subject.rewrite(call.args[0], place, Kind.ARGUMENTS, 2.5, quoted=call.func)
    if name == "pop" and not call.args:
        added["0"] = Kind.ARGUMENTS, 3
    if own := program.functions.get(name) or (name[:1].isupper() and program.functions.get("__init__")):
        added |= dict(_forgotten_arguments(subject, call, own))
        yield from _with_self(subject, call, own)
    for argument, (kind, cost) in added.items():
        if argument.partition("=")[0] not in given:
            yield with_argument(subject, call, argument, kind, cost)

    arguments: list[ast.AST] = [*call.args, *call.keywords]
    for dropped in arguments if len(arguments) > 1 or call.keywords else []:
        kept = ", ".join(program.text(each) for each in arguments if each is not dropped)
        kind = Kind.RANGE if name == "range" else Kind.EXTRA
        yield subject.rewrite(call, f"{program.text(call.func)}({kept})", kind, 3, quoted=dropped)
    if name == "range" and len(call.args) == 1:
        stop = program.phrase(call.args[0]).within(Precedence.SUM)
        for text in (f"1, {stop}", f"1, {stop} + 1", f"{stop} - 1, -1, -1"):
            yield subject.rewrite(call, f"range({text})", Kind.RANGE, 3.3)
    if name == "range" and len(call.args) == 2 and isinstance(stop_after := call.args[1], ast.BinOp):
        yield subject.rewrite(call, f"range({program.text(stop_after.left)})", Kind.RANGE, 2.2)
    if name in REDUCTIONS and "axis" in given:
        yield from _all_keeping_axes(subject, call)
    yield from _swapped(subject, call, call.args)


def _all_keeping_axes(subject: Subject, first: ast.Call) -> Iterator[Edit]:
    """Whoever forgets that a sum drops its axis mostly forgets it each time."""
    calls = [each for each in ast.walk(subject.program.function_of(first) or first) if isinstance(each, ast.Call)]
    edits = [
        with_argument(subject, each, "keepdims=True", Kind.SHAPE, 2.2)
        for each in calls
        if callee_name(each) in REDUCTIONS and [keyword.arg for keyword in each.keywords] == ["axis"]
    ]
    if len(edits) > 1:
        lines = tuple(sorted({line for each in edits for line in each.lines}))
        yield edits[0]._replace(
            splices=tuple(sorted(each.splices[0] for each in edits)),
            lines=lines,
            statement=subject.program.statement_of[first],
        )


def _forgotten_arguments(
    subject: Subject, call: ast.Call, function: Function
) -> Iterator[tuple[str, tuple[Kind, float]]]:
    """Yields values for those parameters of the student's own function that the call leaves out."""
    given = {each.arg for each in call.keywords}
    parameters = [each for each in parameters_of(function) if each != "self"][len(call.args) :]
    for parameter in [each for each in parameters if each not in given]:
        for name in subject.variables(call):
            is_likely = name == parameter or name in subject.usage.unread_at(call)
            yield f"{parameter}={name}", (Kind.ARGUMENTS, 1.2 if is_likely else 3.2)


def _with_self(subject: Subject, call: ast.Call, method: Function) -> Iterator[Edit]:
    program = subject.program
    if (
        isinstance(program.parent[method], ast.ClassDef)
        and parameters_of(method)[:1] != ["self"]
        and not method.decorator_list
    ):
        start = program.code.index("(", program.start(method)) + 1
        yield subject.splice(
            method, Splice(start, start, "self, " if parameters_of(method) else "self"), Kind.SELF, 0.5, method.name
        )


def _swapped(subject: Subject, whole: ast.AST, items: list[ast.expr]) -> Iterator[Edit]:
    program = subject.program
    for one, other in combinations(items[:8], 2):
        splices = program.replace(one, program.phrase(other)), program.replace(other, program.phrase(one))
        lines = tuple(sorted({*program.code_lines(one), *program.code_lines(other)}))
        yield Edit(
            Kind.SWAPPED, 2.5 + 0.2 * len(items), splices, lines, program.text(whole), program.statement_of[whole]
        )


def _other_items(subject: Subject, node: ast.Tuple | ast.List) -> Iterator[Edit]:
    program = subject.program
    yield from _swapped(subject, node, node.elts)
    if not isinstance(node.ctx, ast.Load) or isinstance(program.parent[node], ast.Subscript):
        return
    texts = [program.phrase(each).within(Precedence.CONDITIONAL) for each in node.elts]

    def sequence(items: list[str], as_list: bool = isinstance(node, ast.List)) -> Phrase:
        if as_list:
            return Phrase(f"[{', '.join(items)}]")
        return (
            Phrase(", ".join(items), Precedence.TUPLE)
            if len(items) > 1
            else Phrase(f"({''.join(items)}{',' * len(items)})")
        )

    yield subject.rewrite(
        node,
        sequence(texts, not isinstance(node, ast.List)),
        Kind.TYPE,
        2 if len(texts) < 2 and isinstance(node, ast.Tuple) else 3.5,
    )
    if not texts:
        yield subject.rewrite(node, "{}", Kind.TYPE, 3.5)
    for place, item in enumerate(node.elts[:8]):
        yield subject.rewrite(node, sequence(texts[:place] + texts[place + 1 :]), Kind.EXTRA, 3.2, quoted=item)
        yield subject.rewrite(node, program.phrase(item), Kind.TYPE, 4 if len(texts) > 1 else 3)
    if not texts or isinstance(program.parent[node], ast.Return):
        for name, value in subject.variables(node).items():
            added = f"{name}.copy()" if value and value.is_array and not texts else name
            yield subject.rewrite(node, sequence([*texts, added]), Kind.MISSING_TERM, 3.3)


def _other_entries(subject: Subject, node: ast.Subscript) -> Iterator[Edit]:
    program, index = subject.program, node.slice
    owner = program.phrase(node.value)
    yield subject.rewrite(node, owner, Kind.INDEX, 3)
    indices = {}
    if isinstance(index, ast.Slice):
        lower, upper, step = (program.text(each) if each else "" for each in (index.lower, index.upper, index.step))
        ending = f":{step}" * bool(step)
        indices = {f"{new}:{upper}{ending}": 3.3 for new in ("", "1") if new != lower}
        indices |= {f"{lower}:{new}{ending}": 3.3 for new in ("", "-1") if new != upper}
        indices |= {":-1": 3.3, "1:": 3.3, f"{upper}:{lower}": 3.5, lower or upper or "0": 3.8}
        if lower and upper:
            indices[f"{lower}:{lower} + {upper}"] = 2.5
    elif not isinstance(index, ast.Tuple):
        text = program.text(index)
        indices = {f":{text}": 4, f"{text}:": 4.3}
        if (value := subject.trace.first(node.value)) and value.is_array and len(value.shape) > 1:
            indices[f":, {text}"] = 2.8
    for new, cost in indices.items():
        yield subject.rewrite(node, f"{owner.within(Precedence.ATOM)}[{new}]", Kind.INDEX, cost)


def call_edits(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    """Mends a list that is called, and a function that is indexed or only named."""
    program, parent = subject.program, subject.program.parent[node]
    match node:
        case ast.Call(func=ast.Name(id=name) as items, args=[index], keywords=[]):
            if (held := subject.variables(node).get(name)) and held.has_length:
                yield subject.rewrite(node, f"{name}[{program.text(index)}]", Kind.WRONG_BRACKETS, 0, items)
    value = subject.value_read_at(node)
    if not value or value.type_name not in CALLABLES or isinstance(parent, ast.keyword | ast.Lambda):
        return
    text = program.text(node)
    if isinstance(parent, ast.Subscript) and parent.value is node:
        yield subject.rewrite(parent, f"{text}({program.text(parent.slice)})", Kind.WRONG_BRACKETS, 0, node)
    else:
        parameters = parameters_of(program.functions[text]) if text in program.functions else []
        is_handed_on = isinstance(parent, ast.Call) and callee_name(parent) != "append"
        yield subject.rewrite(node, f"{text}({', '.join(parameters)})", Kind.NOT_CALLED, 0.5 + 2 * is_handed_on)
