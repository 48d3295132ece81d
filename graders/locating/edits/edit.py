"""One small change, and what those who propose changes know about the program."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from graders.locating.kinds import Kind
from graders.locating.program import Function, Phrase, Splice, callee_name
from graders.locating.tracing import Trace
from graders.locating.usage import Usage, only_displays, only_plots
from graders.sandbox.observed import Observed


class Edit(NamedTuple):
    kind: Kind
    # How unusual the fault is, from about 1 to 6. The cheapest edits are tried first, and preferred.
    cost: float
    splices: tuple[Splice, ...]
    # The lines at fault. They include each line that changes.
    lines: tuple[int, ...]
    # The student's own text, for the kind's clause.
    quoted: str = ""
    statement: ast.stmt | None = None
    # The lines of the solution that it takes text from.
    borrowed: frozenset[int] = frozenset()
    # Whether it supplies what the run plainly lacked: a value of the solution, or a use of an unused variable.
    fills_a_lack: bool = False


class Later(NamedTuple):
    """Edits that are only worked out when their turn comes, as most are never needed."""

    least_cost: float
    # A generator that has not started.
    proposals: Iterable["Proposal"]


Proposal = Edit | Later


def worked_out(proposals: Iterable[Proposal]) -> Iterator[Edit]:
    for each in proposals:
        yield from worked_out(each.proposals) if isinstance(each, Later) else [each]


@dataclass(eq=False)
class Subject:
    """A program, with one run of it."""

    usage: Usage
    trace: Trace
    # The functions and classes that the run was of.
    graded_names: tuple[str, ...]

    def __post_init__(self) -> None:
        self.program = self.usage.program
        self.variables_in, self.lines_of = cache(self._variables_in), cache(self.program.code_lines)
        self.values_in, self.keys_of = cache(self._values_in), cache(self._keys_of)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Those that an edit could make a difference to."""
        top_level = self.usage.top_level_for(frozenset(self.graded_names))
        return [each for top in top_level for each in self.program.within(top) if not only_plots(each)]

    @cached_property
    def changes_in_place(self) -> bool:
        """Whether the run may have changed an array or a list in place, other than by adding an array to it."""
        for statement in filter(self.trace.ran, self.statements):
            match statement:
                case ast.AugAssign(target=target) if not ((value := self.trace.first(target)) and value.is_number):
                    return True
                case ast.Expr(value=ast.Call() as call) if not only_displays(statement):
                    added = self.trace.first(call.args[0]) if callee_name(call) == "append" and call.args else None
                    if not (added and added.is_array):
                        return True
            for node in self.program.nodes_of[statement]:
                match node:
                    case (
                        ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(attr="pop") | ast.keyword(arg="out")
                    ):
                        return True
        return False

    def variables(self, node: ast.AST) -> dict[str, Observed | None]:
        """The variables that `node` could use, each with its first value where that was seen."""
        known = self.variables_in(self.program.statement_of[node])
        if not self._has_inner_scope(self.program.statement_of[node]):
            return known
        return known | self._with_values(node, self.usage.variables_at(node))

    def _has_inner_scope(self, statement: ast.stmt) -> bool:
        return statement in self._with_inner_scopes

    @cached_property
    def _with_inner_scopes(self) -> set[ast.stmt]:
        places = self.program.statement_of.items()
        return {statement for node, statement in places if isinstance(node, ast.comprehension | ast.Lambda)}

    def _variables_in(self, statement: ast.stmt) -> dict[str, Observed | None]:
        names = self.usage.variables_at(statement)
        seen = self.trace.variable_names
        attributes = [name for name in seen if name.startswith("self.") and "self" in names]
        last_items = [f"{name}[-1]" for name in names if f"{name}[-1]" in seen]
        return self._with_values(
            statement, [name for name in [*names, *attributes, *last_items] if name not in ("self", "_")]
        )

    def _with_values(self, node: ast.AST, names: list[str]) -> dict[str, Observed | None]:
        return {name: next(iter(self.values_of(name, node)), None) for name in names}

    def values_of(self, name: str, near: ast.AST) -> list[Observed]:
        """What a variable was seen to hold, in the function around `near` if it was seen there."""
        return self.values_in(name, self.usage.function_of[self.program.statement_of[near]])

    def _values_in(self, name: str, function: Function | None) -> list[Observed]:
        by_function = self.trace.variables
        return next((each[name] for each in [by_function.get(function, {}), *by_function.values()] if name in each), [])

    def _keys_of(self, name: str, function: Function | None) -> set[tuple[object, ...]]:
        return {each.key for each in self.values_in(name, function)}

    def value_read_at(self, node: ast.AST) -> Observed | None:
        """The first value of an expression that is neither a constant, a module nor assigned to."""
        values = self.trace.values.get(node)
        is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store)
        return values[0] if values and is_read and values[0].type_name != "module" else None

    def numbers(self, node: ast.AST) -> Iterator[tuple[Phrase, float]]:
        """The numbers within reach of `node`, each spelled once: variables, and the lengths of arrays and lists."""
        variables = [(name, value) for name, value in self.variables(node).items() if value]
        yield from ((Phrase(name), value.numbers[0]) for name, value in variables if value.is_number)
        lengths = set()
        for name, value in variables:
            if value.has_length and (not value.is_array or value.shape[0] not in lengths):
                lengths.add(value.shape[0])
                yield Phrase(f"len({name})"), value.shape[0]

    def rewrite(self, node: ast.AST, new: Phrase | str, kind: Kind, cost: float, quoted: ast.AST | None = None) -> Edit:
        """Returns the edit that puts `new` in the place of an expression. Its clause quotes that, or else `quoted`."""
        program = self.program
        splice = program.replace(node, Phrase(new) if isinstance(new, str) else new)
        return Edit(
            kind, cost, (splice,), self.lines_of(node), program.text(quoted or node), program.statement_of[node]
        )

    def splice(self, node: ast.AST, splice: Splice, kind: Kind, cost: float, quoted: str) -> Edit:
        code = self.program.code
        first = code.count("\n", 0, splice.start) + 1
        lines = tuple(range(first, first + code.count("\n", splice.start, splice.end) + 1))
        return Edit(kind, cost, (splice,), lines, quoted, self.program.statement_of[node])
