"""Reducing a program to features that renaming, layout, comments, order and dead code leave alone.

The code is only parsed. Each statement is described twice: by its form, in which every variable looks alike, and by its
meaning, in which a variable stands for the value that it was first given. A variable that is set once and read once
is replaced by its value, so giving an expression a name changes nothing.
"""

import ast
import builtins
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from graders.source import parse

from .pruning import BLOCKS, DEEPEST, DEFINITIONS, blocks_of, defined_in, prune, statements_in

# By each feature's hash, the lines where it was found.
Features = dict[int, list[range]]
# The hashes of a piece of code's form and of its meaning.
Shape = tuple[int, int]
Variables = dict[str, Shape]

VARIABLE, FUNCTION = zlib.crc32(b"variable"), zlib.crc32(b"function")
BUILTINS = frozenset(vars(builtins))
MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
COMMUTATIVE = (ast.Add, ast.Mult, ast.Eq, ast.NotEq)
IGNORED_FIELDS = {"ctx", "type_comment", "annotation", "returns", "simple", "name"}


class Description(NamedTuple):
    features: Features
    # A hash of what the features leave out, but for names, comments and layout: order, spelling and dead code.
    wording: int = 0


def structure_of(code: str, asked_for: set[str]) -> Description:
    """Finds nothing in code that Python cannot read. `asked_for` names the exercise's functions and classes."""
    if not (tree := parse(code)):
        return Description({})
    wording = _wording(tree)
    prune(tree, asked_for)
    return Description(_Describer(tree).features, wording)


def starter_structure(starter: str) -> tuple[set[str], set[int]]:
    """Returns the names that the starter defines, and its features however students build on it.

    What is dead there may come alive, and a variable that it reads once may be read again.
    """
    tree = parse(starter) or ast.Module([], [])
    asked_for = defined_in(tree)
    whole = [_Describer(tree, inlines=inlines).features for inlines in (False, True)]
    return asked_for, set(structure_of(starter, asked_for).features).union(*whole)


def text_of(code: str) -> Description:
    """Returns each line as it was typed, with its names and comments, but without its spaces."""
    features: Features = {}
    for number, line in enumerate(code.encode(errors="replace").splitlines(), 1):
        if typed := b"".join(line.split()):
            features.setdefault(hash((len(typed), zlib.crc32(typed))), []).append(range(number, number + 1))
    return Description(features)


def _wording(tree: ast.Module) -> int:
    """Hashes the types of the nodes in their order, without imports, docstrings and annotations."""
    types: list[type] = []
    waiting: list[Any] = [tree]
    while waiting:
        match node := waiting.pop():
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()) | ast.arguments():
                pass
            case list():
                waiting += node
            case ast.AST():
                types.append(type(node))
                waiting += [getattr(node, name) for name in node._fields if name not in IGNORED_FIELDS]
    return stable_hash(types)


class _Describer:
    def __init__(self, tree: ast.Module, *, inlines: bool = True) -> None:
        self.inlines = inlines
        self.features: Features = {}
        # The lines of the statement that is being described.
        self.lines: range = range(0)
        # The attributes and methods that the student named.
        self.own_attributes: set[str] = set()
        # The variables that the function being described sets once and reads once.
        self.temporaries: set[str] = set()
        variables: Variables = {}
        for node in statements_in(tree):
            match node:
                case ast.Import() | ast.ImportFrom():
                    variables.update(_imported(node))
                case ast.Assign([ast.Attribute(_, name)]):
                    self.own_attributes.add(name)
                case ast.ClassDef():
                    self.own_attributes.update(each.name for each in node.body if isinstance(each, DEFINITIONS))
        self.block(tree.body, variables, 0)

    def block(self, statements: list[Any], variables: Variables, parent: int) -> None:
        definitions = [node for node in statements if isinstance(node, DEFINITIONS)]
        variables.update({node.name: (FUNCTION, FUNCTION) for node in definitions})
        for node in statements:
            if isinstance(node, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
                continue
            blocks, start = blocks_of(node), getattr(node, "pattern", node)
            self.lines = range(start.lineno, (start.lineno if blocks else start.end_lineno) + 1)
            match node:
                case ast.Assign([ast.Name(name)], value) if self.inlines and name in self.temporaries:
                    variables[name] = self.shape(value, variables, 0)
                    continue
            form, meaning = self.statement(node, variables)
            self.note(form, meaning, hash((parent, form)))
            for name, block in blocks:
                self.block(block, variables, hash((form, stable_hash(name))))
        # These come last, so that they see the same variables wherever they stand.
        for node in definitions:
            outer, self.temporaries = self.temporaries, _temporaries(node)
            self.block(node.body, variables | _parameters(node), FUNCTION)
            self.temporaries = outer

    def statement(self, node: Any, variables: Variables) -> Shape:
        match node:
            case ast.AugAssign(target, operator, value):
                return self.assignment("=", [target], ast.BinOp(target, operator, value), variables, 0)
            case ast.Assign(targets, value):
                return self.assignment("=", targets, value, variables, 0)
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self.assignment("=", [target], value, variables, 0)
            case ast.For(target, items):
                return self.assignment("for", [target], items, variables, 0)
        header = [getattr(node, name) for name in node._fields if name not in IGNORED_FIELDS and name not in BLOCKS]
        return _joined(type(node), self.shapes(header, variables, 0))

    def assignment(self, kind: str, targets: list[Any], value: ast.expr, variables: Variables, depth: int) -> Shape:
        given = self.shape(value, variables, depth)
        for target in targets:
            parts = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
            for place, part in enumerate(parts):
                if isinstance(part, ast.Name) and part.id not in variables:
                    is_whole = kind == "=" and len(parts) == 1
                    variables[part.id] = VARIABLE, given[1] if is_whole else hash((stable_hash(kind), place, given[1]))
        return _joined(kind, [given, *self.shapes(targets, variables, depth)])

    def shapes(self, nodes: list[Any], variables: Variables, depth: int) -> list[Shape]:
        return [self.shape(node, variables, depth + 1) for node in nodes]

    def shape(self, node: Any, variables: Variables, depth: int) -> Shape:
        match node:
            case ast.Name(name):
                return variables.get(name) or (_alone(name) if name in BUILTINS else (VARIABLE, VARIABLE))
            case ast.Constant(value):
                return _alone(value)
            case _ if not isinstance(node, ast.AST | list):
                return _alone(node)
            case _ if depth > DEEPEST:
                return VARIABLE, VARIABLE
            case list():
                return _joined("list", self.shapes(node, variables, depth))
            case ast.Attribute(owner, name):
                return _attribute(self.shape(owner, variables, depth + 1), "" if name in self.own_attributes else name)
            case ast.comprehension(target, items, tests):
                loop = self.assignment("for", [target], items, variables, depth + 1)
                return _joined("loop", [loop, *self.shapes(tests, variables, depth)])
        shape = self.compound(node, variables, depth)
        if isinstance(node, ast.expr):
            self.note(shape[0])
        return shape

    def compound(self, node: ast.AST, variables: Variables, depth: int) -> Shape:
        match node:
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                sides = self.shapes([right, left] if type(op) in MIRRORED else [left, right], variables, depth)
                return _joined(MIRRORED.get(type(op), type(op)), sides, in_any_order=isinstance(op, COMMUTATIVE))
            case ast.BoolOp(logic, values):
                return _joined(type(logic), self.shapes(values, variables, depth), in_any_order=True)
            case ast.Call(ast.Name(name), arguments, keywords) if variables.get(name) == (FUNCTION, FUNCTION):
                # The keywords of the student's own function are renamed with its parameters.
                return _joined("call", self.shapes([*arguments, *(each.value for each in keywords)], variables, depth))
            case ast.Lambda(_, body):
                return _joined("lambda", self.shapes([body], variables | _parameters(node), depth))
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                # The loops come first, since they give the variables.
                fields, variables = list(reversed(node._fields)), dict(variables)
            case _:
                fields = [name for name in node._fields if name not in IGNORED_FIELDS]
        return _joined(type(node), self.shapes([getattr(node, name) for name in fields], variables, depth))

    def note(self, *features: int) -> None:
        for feature in features:
            self.features.setdefault(feature, []).append(self.lines)


def stable_hash(value: object) -> int:
    """Is the same in every process. `hash` is so only for numbers, and for tuples of them."""
    return hash(value) if isinstance(value, int | float) else zlib.crc32(repr(value).encode())


def _alone(value: object) -> Shape:
    return (hashed := stable_hash(value)), hashed


def _joined(kind: object, parts: list[Shape], *, in_any_order: bool = False) -> Shape:
    forms, meanings = [part[0] for part in parts], [part[1] for part in parts]
    if in_any_order:
        forms, meanings = sorted(forms), sorted(meanings)
    hashed = stable_hash(kind)
    return hash((hashed, *forms)), hash((hashed, *meanings))


def _attribute(owner: Shape, name: str) -> Shape:
    return _joined(name, [owner])


def _parameters(node: Any) -> Variables:
    """Knows each by its place, since that survives renaming."""
    if isinstance(node, ast.ClassDef):
        return {}
    named = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
    return {each.arg: (VARIABLE, hash((VARIABLE, place))) for place, each in enumerate(named)}


def _temporaries(definition: ast.AST) -> set[str]:
    """Returns the variables that it sets once and reads once."""
    uses = Counter((each.id, type(each.ctx)) for each in ast.walk(definition) if isinstance(each, ast.Name))
    return {name for name, _ in uses if uses[name, ast.Store] == uses[name, ast.Load] == 1}


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Shape]]:
    """Gives `np.dot` and a `dot` that was imported from NumPy the same shape."""
    module = node.module.split(".") if isinstance(node, ast.ImportFrom) and node.module else []
    for alias in node.names:
        names = alias.name.split(".")
        package, *attributes = module + (names if alias.asname else names[:1])
        yield alias.asname or names[0], reduce(_attribute, attributes, _alone(package))
