"""What each expression's first few values were in one run, and which statements ran."""

import ast
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from graders.locating.program import Function, Program
from graders.locating.usage import only_plots
from graders.sandbox.job import OBSERVE
from graders.sandbox.observed import Observed

# These hold no value of their own, or mean something else once they stand inside a call.
NOT_WRAPPED = ast.Constant | ast.Starred | ast.Slice | ast.Yield | ast.YieldFrom | ast.Lambda | ast.JoinedStr
NOT_ENTERED = {"annotation", "returns", "decorator_list", "pattern", "type_params", "bases"}


def observing(
    program: Program, statements: list[ast.stmt], only: Container[ast.AST] | None = None
) -> tuple[list[str], list[ast.AST]]:
    """Returns the statements as code that reports its values, and the node that each report's number stands for.

    `only` keeps the reports to those nodes, which makes for a quicker run.
    """
    observer = _Observer(program, program.parent if only is None else only)
    return [ast.unparse(observer.copy(each)) for each in statements], observer.nodes


class _Observer:
    def __init__(self, program: Program, wanted: Container[ast.AST]) -> None:
        self.program, self.wanted = program, wanted
        self.nodes: list[ast.AST] = []

    def copy(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or not node._fields or isinstance(node, ast.JoinedStr):
            return node
        if isinstance(node, ast.stmt) and only_plots(node):
            return ast.Pass()
        fields = {
            name: value if name in NOT_ENTERED else self._copy_field(value) for name, value in ast.iter_fields(node)
        }
        if isinstance(node, Function):
            parameters = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
            fields["body"][:0] = [self._report_variable(each, each.arg) for each in parameters]
        elif isinstance(node, ast.For):
            fields["body"][:0] = self._report_targets(node.target)
        copied: Any = type(node)(**fields)
        copied.lineno = 0
        return self._report(node, copied) if self._has_value(node) else copied

    def _copy_field(self, value: Any) -> Any:
        if not isinstance(value, list):
            return self.copy(value)
        if not value or not isinstance(value[0], ast.stmt):
            return [self.copy(each) for each in value]
        block = []
        for statement in value:
            block += [ast.Expr(self._report(statement, ast.Constant(None))), self.copy(statement)]
            if isinstance(statement, ast.Assign):
                block += self._report_targets(statement.targets[0])
            elif isinstance(statement, ast.AugAssign | ast.AnnAssign) and statement.value:
                block += self._report_targets(statement.target)
        return block

    def _has_value(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.expr) or isinstance(node, NOT_WRAPPED):
            return False
        parent = self.program.parent[node]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        is_index = isinstance(node, ast.Tuple) and isinstance(parent, ast.Subscript) and parent.slice is node
        return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not is_called and not is_index

    def _report(self, node: ast.AST, value: ast.expr) -> ast.expr:
        if node not in self.wanted:
            return value
        self.nodes.append(node)
        return ast.Call(ast.Name(OBSERVE), [ast.Constant(len(self.nodes) - 1), value], [])

    def _report_variable(self, node: ast.AST, text: str) -> ast.stmt:
        return ast.Expr(self._report(node, ast.Name(text)))

    def _report_targets(self, target: ast.expr) -> list[ast.stmt]:
        if isinstance(target, ast.Tuple | ast.List):
            return [report for each in target.elts for report in self._report_targets(each)]
        name = variable_name(target)
        return [self._report_variable(target, name)] if name else []


def variable_name(node: ast.AST) -> str | None:
    """The text of what serves as a variable: `theta`, `self.theta` or `path[-1]`."""
    match node:
        case ast.Name(id=name) | ast.arg(arg=name):
            return name
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return f"self.{name}"
        case ast.Subscript(value=ast.Name(id=name), slice=ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1))):
            return f"{name}[-1]"
    return None


@dataclass
class Trace:
    """Nodes stand in the order in which they were first reached. All of it came from the code, so none is trusted."""

    program: Program
    values: dict[ast.AST, list[Observed]] = field(default_factory=dict)
    counts: dict[ast.AST, int] = field(default_factory=dict)

    def add(self, nodes: Sequence[ast.AST], observed: Mapping[int, tuple[int, list[Observed]]]) -> None:
        """Takes in the reports of one run, of the code that `observing` gave with these nodes."""
        # Most values are seen in several places, and each one's keys are then worked out once.
        known: dict[Observed, Observed] = {}
        for number, (count, values) in observed.items():
            if 0 <= number < len(nodes) and (node := nodes[number]) not in self.counts:
                self.counts[node], self.values[node] = count, [known.setdefault(each, each) for each in values]

    def ran(self, statement: ast.stmt) -> bool:
        return statement in self.counts or self.program.parent[statement] is self.program.tree

    def first(self, node: ast.AST) -> Observed | None:
        if isinstance(node, ast.Constant):
            return Observed.of(node.value)
        return found[0] if (found := self.values.get(node)) else None

    @cached_property
    def variables(self) -> dict[Function | None, dict[str, list[Observed]]]:
        """For each function, the values that each of its variables was seen to hold."""
        found: dict[Function | None, dict[str, list[Observed]]] = {}
        for node, values in self.values.items():
            if (name := variable_name(node)) and values:
                found.setdefault(self.program.function_of(node), {}).setdefault(name, []).extend(values)
        return found

    @cached_property
    def variable_names(self) -> dict[str, None]:
        return dict.fromkeys(name for each in self.variables.values() for name in each)

    @cached_property
    def signed_keys(self) -> set[tuple[Any, ...]]:
        return {value.key for values in self.values.values() for value in values}

    @cached_property
    def keys(self) -> set[tuple[Any, ...]]:
        return {value.unsigned_key for values in self.values.values() for value in values}

    @cached_property
    def _inputs(self) -> list[Observed]:
        """The arguments of the first function that was called."""
        parameters = [node for node in self.values if isinstance(node, ast.arg)]
        own = [node for node in parameters if self.program.parent[node] is self.program.parent[parameters[0]]]
        return [value for node in own for value in self.values[node][:1]]

    @cached_property
    def _computed_numbers(self) -> set[float]:
        numbers = {number for values in self.values.values() for each in values for number in each.magnitudes}
        return numbers.difference(*(each.magnitudes for each in self._inputs))

    def was_given(self, value: Observed) -> bool:
        """Whether it is one of the inputs, which even wrong code holds."""
        return any(each.key == value.key for each in self._inputs)

    def holds(self, value: Observed) -> bool:
        """Whether the run had this value, of either sign, or had its entries. Code with loops meets them one by one."""
        return value.unsigned_key in self.keys or (
            bool(value.numbers) and self._computed_numbers.issuperset(value.magnitudes)
        )

    @cached_property
    def constants(self) -> set[tuple[Any, ...]]:
        """The values of those expressions that never changed."""
        keys = [{each.unsigned_key for each in values} for values in self.values.values()]
        return {key for each in keys if len(each) == 1 for key in each}

    def is_seen_in(self, node: ast.AST, other: "Trace") -> bool:
        """Whether each of its values also occurs in `other`, and not by the chance of being a small whole number."""
        values = self.values.get(node, [])
        return any(each.is_distinctive for each in values) and all(each.unsigned_key in other.keys for each in values)

    @cached_property
    def by_direction(self) -> dict[tuple[int, str] | None, list[Observed]]:
        """The first value that each statement worked out, where that is made of several numbers."""
        found: dict[tuple[int, str] | None, list[Observed]] = {}
        for node, values in self.values.items():
            is_whole = isinstance(self.program.parent[node], ast.Assign | ast.AugAssign | ast.Return)
            if is_whole and values and values[0].direction:
                found.setdefault(values[0].direction, []).append(values[0])
        return found
