"""A parsed source file that can be edited without disturbing its layout."""

import ast
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.While
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Precedence(IntEnum):
    TUPLE = 0
    CONDITIONAL = 1
    OR = 2
    AND = 3
    NOT = 4
    COMPARISON = 5
    BITWISE = 6
    SUM = 7
    PRODUCT = 8
    SIGN = 9
    POWER = 10
    ATOM = 11


OPERATOR_PRECEDENCE: dict[type, Precedence] = {
    **dict.fromkeys([ast.Add, ast.Sub], Precedence.SUM),
    **dict.fromkeys([ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod], Precedence.PRODUCT),
    **dict.fromkeys([ast.USub, ast.UAdd, ast.Invert], Precedence.SIGN),
    **dict.fromkeys([ast.BitOr, ast.BitAnd, ast.BitXor, ast.LShift, ast.RShift], Precedence.BITWISE),
    ast.Pow: Precedence.POWER,
    ast.Or: Precedence.OR,
    ast.And: Precedence.AND,
    ast.Not: Precedence.NOT,
}


class Phrase(NamedTuple):
    """An expression's text, which knows where it needs brackets."""

    text: str
    precedence: int = Precedence.ATOM

    def within(self, needed: int) -> str:
        return self.text if self.precedence >= needed else f"({self.text})"


class Splice(NamedTuple):
    """Replaces the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], offset: int = 0) -> str:
    """Applies splices that do not overlap, to text that begins `offset` characters into its file."""
    for start, end, new in sorted(splices, reverse=True):
        text = text[: start - offset] + new + text[end - offset :]
    return text


def precedence_of(node: ast.AST) -> int:
    match node:
        case ast.BinOp(op=operator) | ast.UnaryOp(op=operator) | ast.BoolOp(op=operator):
            return OPERATOR_PRECEDENCE[type(operator)]
        case ast.Compare():
            return Precedence.COMPARISON
        case ast.IfExp() | ast.Lambda():
            return Precedence.CONDITIONAL
        case ast.Tuple() | ast.NamedExpr() | ast.Yield() | ast.YieldFrom():
            return Precedence.TUPLE
    return Precedence.ATOM


def blocks_in(statement: ast.AST) -> list[list[ast.stmt]]:
    """The blocks that belong directly to a compound statement, in the order in which they are written."""
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return []
    handlers = [handler.body for handler in getattr(statement, "handlers", [])]
    cases = [case.body for case in getattr(statement, "cases", [])]
    body, orelse, final = (getattr(statement, field, []) for field in ("body", "orelse", "finalbody"))
    return [block for block in (body, *handlers, *cases, orelse, final) if block]


class Program:
    """Raises SyntaxError for code that Python cannot parse."""

    def __init__(self, code: str) -> None:
        self.code = code if code.endswith("\n") else code + "\n"
        self.tree = ast.parse(self.code)
        self.lines = self.code.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        # Thousands of edits ask these of the same few nodes.
        self.span, self.phrase, self._slot = cache(self._span), cache(self._phrase), cache(self._find_slot)
        self.within, self.loops_around = cache(self._within), cache(self._loops_around)
        self.parent: dict[ast.AST, ast.AST] = {}
        # The innermost statement that holds each node. A statement holds itself.
        self.statement_of: dict[ast.AST, ast.stmt] = {}
        # The nodes of each statement, outermost first, without those of the statements inside it.
        self.nodes_of: dict[ast.stmt, list[ast.AST]] = {}
        self._index(self.tree.body, self.tree)
        self.block_of = {
            each: block for owner in [self.tree, *self.nodes_of] for block in blocks_in(owner) for each in block
        }

    def _index(self, children: Iterable[Any], parent: ast.AST, statement: Any = None) -> None:
        for node in children:
            if isinstance(node, ast.stmt):
                self.nodes_of[node], holder = [node], node
            elif isinstance(node, ast.AST) and node._fields:  # The whole tree shares its operators and contexts.
                self.nodes_of[holder := statement].append(node)
            else:
                continue
            self.parent[node], self.statement_of[node] = parent, holder
            if not isinstance(node, (ast.Name, ast.Constant)):
                for field in node._fields:
                    value = getattr(node, field)
                    self._index(value if isinstance(value, list) else (value,), node, holder)

    @property
    def statements(self) -> Iterable[ast.stmt]:
        """All of them, at any depth, in the order in which they are written."""
        return self.nodes_of.keys()

    def statement_at(self, line: int) -> ast.stmt | None:
        """The innermost one that the line belongs to."""
        return next((each for each in reversed(self.nodes_of) if each.lineno <= line <= last_line(each)), None)

    def _within(self, statement: ast.stmt) -> list[ast.stmt]:
        """Returns the statement, and all those inside it."""
        return [statement, *(each for block in blocks_in(statement) for one in block for each in self.within(one))]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, Function)), None)

    def _loops_around(self, node: ast.AST) -> list[Loop]:
        """Those that repeat it, innermost first, within its own function."""
        loops: list[Loop] = []
        for each in self.ancestors(node):
            if isinstance(each, Function):
                break
            if isinstance(each, Loop) and node not in each.orelse:
                loops.append(each)
            node = each
        return loops

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {each.name: each for each in self.statements if isinstance(each, Function)}

    @cached_property
    def numpy_prefix(self) -> str | None:
        """What this file writes before NumPy's names, such as "np.", or None if it has not imported them."""
        for statement in self.statements:
            match statement:
                case ast.Import(names=names) if found := [each for each in names if each.name == "numpy"]:
                    return f"{found[0].asname or 'numpy'}."
                case ast.ImportFrom(module="numpy", names=[ast.alias(name="*")]):
                    return ""
        return None

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def start(self, node: ast.AST) -> int:
        return self.span(node)[0]

    def end(self, node: ast.AST) -> int:
        return self.span(node)[1]

    def _span(self, node: Any) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, utf8_column: int) -> int:
        text = self.lines[line - 1]
        return self._line_starts[line - 1] + (
            utf8_column if text.isascii() else len(text.encode()[:utf8_column].decode())
        )

    def text(self, node: ast.AST) -> str:
        return self.phrase(node).text

    def _phrase(self, node: ast.AST) -> Phrase:
        start, end = self.span(node)
        text = self.code[start:end]
        is_bracketed_tuple = isinstance(node, ast.Tuple) and bool(re.fullmatch(r"\([^()]*\)", text))
        return Phrase(text, Precedence.ATOM if is_bracketed_tuple else precedence_of(node))

    def replace(self, node: ast.AST, new: Phrase) -> Splice:
        start, end, needed = self._slot(node)
        follows_keyword = self.code[start - 1].isalpha()  # As in `return(a, b)`.
        return Splice(start, end, " " * follows_keyword + new.within(needed))

    def _find_slot(self, node: ast.AST) -> tuple[int, int, int]:
        start, end = self.span(node)
        has_brackets = self.code[start - 1] == "(" and self.code[end] == ")"
        return start, end, Precedence.CONDITIONAL if has_brackets else self._precedence_needed(node)

    def _precedence_needed(self, node: ast.AST) -> int:
        match parent := self.parent[node]:
            case ast.BinOp():
                binds_this_side = (node is parent.left) == isinstance(parent.op, ast.Pow)
                return precedence_of(parent) + binds_this_side
            case ast.UnaryOp() | ast.BoolOp():
                return precedence_of(parent)
            case ast.Compare() | ast.IfExp() | ast.Starred():
                return precedence_of(parent) + 1
            case ast.Attribute(value=first) | ast.Subscript(value=first) | ast.Call(func=first) if first is node:
                return Precedence.ATOM
            case ast.stmt() | ast.Subscript():
                return Precedence.TUPLE
        return Precedence.CONDITIONAL

    def stands_alone(self, node: ast.AST) -> bool:
        """False for a factor of a product, an index, or what an index or attribute is taken of."""
        parent = self.parent[node]
        is_factor = precedence_of(parent) in (Precedence.PRODUCT, Precedence.SIGN)
        return not is_factor and not isinstance(parent, ast.Attribute | ast.Subscript)

    def indent_of(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def has_own_lines(self, statement: ast.stmt) -> bool:
        """False where it shares a line, as in `if done: break`, or continues an `if` as its `elif`."""
        rest = self.code[self.end(statement) : self.line_start(last_line(statement) + 1)].strip()
        starts_line = statement.col_offset == len(self.indent_of(statement))
        return starts_line and rest[:1] in ("", "#") and not self.code.startswith("elif", self.start(statement))

    def code_lines(self, first: Any, last: Any = None) -> tuple[int, ...]:
        """The lines from one node to another, without those that are blank."""
        numbers = range(first.lineno, last_line(last or first) + 1)
        return tuple(number for number in numbers if self.lines[number - 1].strip())

    def count_code_lines(self, start: int, end: int) -> int:
        """Counts the lines from `start` up to `end` that are neither blank nor a comment."""
        return self._code_lines_before[end - 1] - self._code_lines_before[start - 1]

    @cached_property
    def _code_lines_before(self) -> list[int]:
        return [0, *accumulate(line.lstrip()[:1] not in ("", "#") for line in self.lines)]


def last_line(node: Any) -> int:
    return node.end_lineno


def callee_name(call: ast.Call) -> str:
    """Returns `norm` for both `norm(g)` and `np.linalg.norm(g)`."""
    return getattr(call.func, "attr", getattr(call.func, "id", ""))
