"""Edits that put another variable, constant or function in the place of one."""

import ast
import builtins
import difflib
import sys
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from graders.locating.edits.edit import Edit, Later, Proposal, Subject
from graders.locating.kinds import Kind
from graders.locating.program import Phrase, Precedence, Splice, precedence_of
from graders.locating.tracing import variable_name
from graders.locating.usage import parameters_of, root_name
from graders.sandbox.observed import Observed

# Functions that are taken for each other.
FAMILIES = [
    *["min/max", "min/max/mean/ptp", "amin/amax", "minimum/maximum", "max/maximum", "min/minimum", "argmin/argmax"],
    *["argmax/max", "argmin/min", "sum/mean", "sum/average", "sum/cumsum", "mean/median", "std/var/ptp", "len/sum"],
    *["zeros/ones", "empty/zeros", "eye/ones", "zeros_like/ones_like", "empty_like/zeros_like", "rand/randn"],
    *["floor/ceil", "int/float/round", "exp/log", "log/log2/log10", "sqrt/square/abs", "sin/cos", "tan/tanh"],
    *["dot/multiply/outer", "matmul/multiply", "add/subtract", "multiply/divide", "asarray/array", "eig/eigh"],
    *["hstack/vstack/column_stack", "append/extend", "pop/remove", "index/count", "list/tuple", "any/all"],
    *["sort/argsort", "sorted/reversed", "sort/reverse", "keys/values/items", "nlargest/nsmallest", "upper/lower"],
    *["shuffle/permutation", "transform/fit_transform"],
]
# Names that NumPy has removed, and those of other languages.
RENAMED = {
    **{"mat": "asmatrix", "asfarray": "asarray", "product": "prod", "alltrue": "all", "row_stack": "vstack"},
    **{
        "float": "float64",
        "float_": "float64",
        "int": "int64",
        "round_": "round",
        "maxint": "maxsize",
        "iteritems": "items",
    },
    **{"Inf": "inf", "Infinity": "inf", "infty": "inf", "NaN": "nan"},
    **{"xrange": "range", "true": "True", "false": "False", "length": "len", "add": "append", "push": "append"},
}
IMPORTS = {"np": "import numpy as np", "norm": "from numpy.linalg import norm", "deepcopy": "from copy import deepcopy"}
MODULES = {"numpy", *sys.stdlib_module_names}
# Where else a function may have to come from: `math` takes no arrays, and the others have been removed.
OTHER_MODULES = {"math": "numpy", "scipy.misc": "scipy.special", "sklearn.cross_validation": "sklearn.model_selection"}


def name_edits(subject: Subject, node: ast.AST) -> Iterator[Proposal]:
    parent = subject.program.parent[node]
    is_called = isinstance(parent, ast.Call) and parent.func is node
    is_read = isinstance(getattr(node, "ctx", None), ast.Load)
    if (
        isinstance(node, ast.Name)
        and is_read
        and not subject.usage.is_defined(node)
        and node not in subject.trace.values
    ):
        yield from _defined_names(subject, node, is_called)
    if is_called:
        yield from _other_functions(subject, node)
    elif isinstance(node, ast.Constant):
        yield from _other_constants(subject, node)
    elif variable_name(node) and not isinstance(node, ast.arg):
        yield from _other_variables(subject, node, is_read)
    elif isinstance(node, ast.Attribute) and node not in subject.trace.values:
        yield from _other_functions(subject, node)
    elif isinstance(node, ast.ImportFrom) and (old := node.module) in OTHER_MODULES:
        start = subject.program.code.index(old, subject.program.start(node))
        kind, cost = (Kind.FUNCTION, 2) if old == "math" else (Kind.REMOVED_MODULE, 0)
        quoted = node.names[0].name if old == "math" else old
        yield subject.splice(node, Splice(start, start + len(old), OTHER_MODULES[old]), kind, cost, quoted)


def difference(one: Observed | None, other: Observed | None) -> float:
    """The cost of putting one value where the other was, from 0 for the same form to 3 for quite another."""
    if not one or not other:
        return 1
    if one.has_length and other.has_length:
        if one.shape == other.shape or (not one.is_array and one.type_name == other.type_name):
            return 0
        return 1 if one.size == other.size or len(one.shape) == len(other.shape) else 2
    return 0 if one.type_name == other.type_name else 1 if one.is_number and other.is_number else 3


def _other_variables(subject: Subject, node: ast.AST, is_read: bool) -> Iterator[Proposal]:
    program, old, variables = subject.program, variable_name(node) or "", subject.variables(node)
    value, parent, unread = subject.trace.first(node), program.parent[node], subject.usage.unread_at(node)
    if value and value.type_name == "module":
        return
    # Neither a list that holds itself nor `a - a` is ever meant.
    neighbour = root_name(parent) if isinstance(parent, ast.Call) else None
    if isinstance(parent, ast.BinOp | ast.Compare) and not isinstance(
        getattr(parent, "op", None), ast.Mult | ast.MatMult
    ):
        neighbour = next(
            (name for each in ast.iter_child_nodes(parent) if each is not node and (name := variable_name(each))), None
        )
    for name, other in variables.items():
        if name in (old, neighbour):
            continue
        cost = 2.3 + difference(value, other) - (name in unread and is_read)
        if is_read:
            is_stale = _follows(subject, name, node)
            yield Later(cost - is_stale, _with_variable(subject, node, name, cost, is_stale))
        else:
            is_lost = old in unread and isinstance(parent, ast.Assign)
            # In `b = w - step`, the value is a new `w`.
            renews = isinstance(parent, ast.Assign) and variable_name(getattr(parent.value, "left", parent)) == name
            yield subject.rewrite(node, name, Kind.TARGET, cost + (-0.5 if renews else 0.3 if is_lost else 1.5))
    function, statement = subject.usage.function_of[program.statement_of[node]], program.statement_of[node]
    if not is_read and isinstance(statement, ast.For) and function and old in parameters_of(function):
        yield subject.rewrite(node, "_", Kind.OVERWRITES, 1.5)
    if is_read and value and value.is_number:
        yield Later(3, _other_numbers(subject, node, value))


def _with_variable(subject: Subject, node: ast.AST, name: str, cost: float, is_stale: bool) -> Iterator[Edit]:
    """Puts the variable in this one place, and in every place of the statement that has the same one."""
    program, old = subject.program, variable_name(node)
    is_alike = not difference(subject.trace.first(node), subject.variables(node)[name])
    edit = subject.rewrite(node, name, Kind.STALE if is_stale else Kind.VARIABLE, cost - is_stale)
    edit = edit._replace(fills_a_lack=is_alike and name in subject.usage.unread_at(node))
    yield edit
    same = [
        each for each in program.nodes_of[program.statement_of[node]] if isinstance(each, ast.Name) and each.id == old
    ]
    if len(same) > 1 and is_alike and node is next((each for each in same if isinstance(each.ctx, ast.Load)), None):
        splices = tuple(program.replace(each, Phrase(name)) for each in same)
        yield edit._replace(cost=edit.cost + 0.3, splices=splices, lines=tuple(sorted({each.lineno for each in same})))


def _other_numbers(subject: Subject, node: ast.AST, value: Observed) -> Iterator[Edit]:
    for phrase, _ in subject.numbers(node):
        if phrase.text not in subject.variables(node):
            yield subject.rewrite(node, phrase, Kind.VARIABLE, 3 if value.type_name == "int" else 5)
    yield from _entries(subject, node)
    for constant in "01":
        yield subject.rewrite(node, constant, Kind.VARIABLE, 4.5)


def _entries(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    """Puts the entry of a table that the loops around it have reached in the place of a number."""
    loops = [each for each in subject.program.loops_around(node) if isinstance(each, ast.For)]
    variables = subject.variables(node)
    counters = [
        name
        for loop in loops
        for name in sorted(subject.usage.binds[loop])
        if (held := variables.get(name)) and held.type_name == "int"
    ]
    for name, table in variables.items():
        for indices in permutations(counters[:3], len(table.shape)) if table and table.is_array and table.shape else []:
            yield subject.rewrite(node, f"{name}[{', '.join(indices)}]", Kind.VARIABLE, 3.7)


def _follows(subject: Subject, name: str, node: ast.AST) -> bool:
    """Whether `node` never changed, while the variable started from the same value and moved on."""
    own = subject.trace.values.get(node, [])
    if len(own) < 2 or own[0].type_name not in ("array", "float") or not own[0].key == own[1].key == own[-1].key:
        return False
    keys = subject.keys_of(name, subject.usage.function_of[subject.program.statement_of[node]])
    return len(keys) > 1 and own[0].key in keys


def _defined_names(subject: Subject, node: ast.Name, is_called: bool) -> Iterator[Edit]:
    program, old = subject.program, node.id
    if statement := IMPORTS.get(old) or (
        old in MODULES and isinstance(program.parent[node], ast.Attribute) and f"import {old}"
    ):
        first = next(each for each in program.tree.body if getattr(each, "module", "") != "__future__")
        yield from _import(subject, node, first, statement)
    known = [*program.functions, *dir(builtins)] if is_called else list(subject.variables(node))
    names = dict.fromkeys(program.functions if is_called else known, 1.5)
    names |= dict.fromkeys(difflib.get_close_matches(old, known, n=2), 0.3)
    if old in RENAMED:
        names[RENAMED[old]] = 0.3
    if program.numpy_prefix and (hasattr(np, old) or hasattr(np.linalg, old)):
        names[program.numpy_prefix + "linalg." * (not hasattr(np, old)) + old] = 0.3
    for function, variables in subject.trace.variables.items():
        if function and f"self.{old}" in variables:
            names[f"self.{old}"] = 0.2
    uses = [
        each
        for each in ast.walk(program.function_of(node) or program.tree)
        if isinstance(each, ast.Name) and each.id == old
    ]
    lines = tuple(sorted({each.lineno for each in uses}))
    for name, cost in names.items():
        edit = subject.rewrite(node, name, Kind.UNDEFINED, cost)
        yield edit._replace(splices=tuple(program.replace(each, Phrase(name)) for each in uses), lines=lines)
        if len(lines) > 1 and name in subject.usage.unread_at(node) and (header := program.function_of(node)):
            for parameter in [each for each in header.args.args if each.arg == name]:
                yield edit._replace(
                    cost=cost - 0.1,
                    splices=(program.replace(parameter, Phrase(old)),),
                    lines=(node.lineno, parameter.lineno),
                )


def _import(subject: Subject, node: ast.Name, first: ast.stmt, statement: str) -> Iterator[Edit]:
    """Beside the use, so that the line which is marked is the one that fails."""
    program, user = subject.program, subject.program.statement_of[node]
    uses = [each for each in program.parent if isinstance(each, ast.Name) and each.id == node.id]
    is_only_here = len({program.function_of(each) for each in uses}) == 1 and program.has_own_lines(user)
    before = user if is_only_here else first
    start = program.line_start(before.lineno)
    lines = tuple(dict.fromkeys([node.lineno, before.lineno]))
    yield Edit(
        Kind.IMPORT, 0, (Splice(start, start, f"{program.indent_of(before)}{statement}\n"),), lines, node.id, user
    )


def _other_functions(subject: Subject, node: ast.AST) -> Iterator[Edit]:
    program = subject.program
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    old = node.id if isinstance(node, ast.Name) else node.attr
    owner = program.text(node).removesuffix(old)
    names = {
        owner + name: 2.5
        for family in (each.split("/") for each in FAMILIES)
        if old in family
        for name in family
        if name != old
    }
    if old in RENAMED:
        names[owner + RENAMED[old]] = 1
    if old in program.functions:
        names |= {owner + name: 3 for name in program.functions if name != old}
    elif (numpy := program.numpy_prefix) and owner in ("", "math.", "random.") and hasattr(np, old):
        names[numpy + old] = 2.5
    if program.parent[node] not in subject.trace.values and isinstance(node, ast.Attribute):
        attributes = {
            *dir(list),
            *dir(dict),
            *(dir(np) if owner == program.numpy_prefix else []),
            *dir(np.ndarray),
            *(each.attr for each in program.parent if isinstance(each, ast.Attribute)),
        }
        close = difflib.get_close_matches(old, sorted(attributes - {old}), n=2, cutoff=0.75)
        names |= {owner + name: 2 for name in close}
    for name, cost in names.items():
        yield subject.rewrite(node, name, Kind.FUNCTION, cost)


def _is_added_to(subject: Subject, start: ast.Assign) -> bool:
    names, usage = subject.usage.binds[start], subject.usage
    later = [each for each in subject.statements if each is not start and names & usage.binds[each]]
    return any(isinstance(each, ast.AugAssign) or names & usage.reads[each] for each in later)


def _other_constants(subject: Subject, node: ast.Constant) -> Iterator[Edit]:
    program, old = subject.program, node.value
    if isinstance(old, bool):
        # A helper's option that is left at its default is often the one that was meant to be turned on.
        is_default = isinstance(program.parent[node], ast.arguments)
        yield subject.rewrite(node, str(not old), Kind.NUMBER, 2 - is_default)._replace(fills_a_lack=is_default)
    elif isinstance(old, int | float):
        whole = program.parent[node] if isinstance(program.parent[node], ast.UnaryOp) else node
        old = -old if whole is not node else old
        others: dict[float, float] = {0: 2.5, 1: 2.5, 2: 2.8, -1: 3.3, -old: 2.8}
        others |= {old + 1: 2, old - 1: 2} if isinstance(old, int) else {old * 2: 3, old / 2: 3}
        if isinstance(statement := program.parent[whole], ast.Assign) and _is_added_to(subject, statement):
            others[0] = 1
        # A factor or power of 0 or 1 is a roundabout way to remove something.
        is_factor = precedence_of(program.parent[whole]) in (Precedence.PRODUCT, Precedence.POWER)
        is_numerator = getattr(program.parent[whole], "left", None) is whole and isinstance(
            getattr(program.parent[whole], "op", None), ast.Div
        )
        for new, cost in others.items():
            if new != old and not (is_factor and (new == 0 or (new == 1 and not is_numerator))):
                yield subject.rewrite(
                    whole, Phrase(repr(new), Precedence.SIGN if new < 0 else Precedence.ATOM), Kind.NUMBER, cost
                )
        for phrase, _ in subject.numbers(node):
            # Such a number is seldom meant as it stands, nor is one that a loop assigns on every pass.
            is_arbitrary = old not in (-1, 0, 1, 2) or (
                isinstance(program.parent[whole], ast.Assign)
                and any(phrase.text in subject.usage.binds[each] for each in program.loops_around(node))
            )
            is_unused = phrase.text in subject.usage.unread_at(node)
            edit = subject.rewrite(whole, phrase, Kind.NUMBER, 4 - 1.5 * is_arbitrary - 1.5 * is_unused)
            yield edit._replace(fills_a_lack=is_unused)
    elif isinstance(old, str) and not isinstance(program.parent[node], ast.JoinedStr):
        texts = {
            each.value for each in program.parent if isinstance(each, ast.Constant) and isinstance(each.value, str)
        }
        for text in sorted(each for each in texts - {old} if len(each) < 20)[:10]:
            yield subject.rewrite(node, repr(text), Kind.NUMBER, 3)
