"""Which statements a program's results depend on, and which variables each statement can use."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from graders.locating.program import Comprehension, Function, Program

Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
# Calls of these, or of their attributes, only show something.
PLOTTING = {"plt", "pyplot", "sns"}
DISPLAYS = {"print", "display", "pprint", "logging", "time", *PLOTTING}


def root_name(node: ast.AST) -> str | None:
    """Returns `a` for `a.b[c].d(e)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def only_displays(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and (
        isinstance(statement.value, ast.Constant) or root_name(statement.value) in DISPLAYS
    )


def only_plots(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and root_name(statement.value) in PLOTTING


class Usage:
    """Goes by names alone, so it may take a statement to matter that does not, and seldom the reverse."""

    def __init__(self, program: Program, entry_points: frozenset[str]) -> None:
        self.program, self.entry_points = program, entry_points
        self.reads = {each: set(self._names(each, ast.Load)) for each in program.statements}
        self.binds = {each: set(self._bound_by(each)) for each in program.statements}
        self.unread_at, self.top_level_for = cache(self._unread_at), cache(self._top_level_for)
        self.useful_for = cache(self._useful_for)
        self.function_of = {each: program.function_of(each) for each in program.statements}

    def _names(self, statement: ast.stmt, context: type) -> Iterator[str]:
        for node in self.program.nodes_of[statement]:
            if isinstance(node, ast.Name) and isinstance(node.ctx, context):
                yield node.id

    def _bound_by(self, statement: ast.stmt) -> Iterator[str]:
        if isinstance(statement, Definition):
            yield statement.name
        elif isinstance(statement, Import):
            yield from ((each.asname or each.name).partition(".")[0] for each in statement.names)
        for node in self.program.nodes_of[statement]:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                owner = next(each for each in self.program.ancestors(node) if not isinstance(each, ast.Tuple))
                if not isinstance(owner, ast.comprehension):
                    yield node.id

    def _top_level_for(self, names: frozenset[str]) -> list[ast.stmt]:
        """Returns the top-level statements that it takes to call these names, and so no demo code."""
        needed, waiting = set(self._general_imports), list(names)
        while waiting:
            for each in self._top_level_setters.get(waiting.pop(), []):
                if each not in needed:
                    needed.add(each)
                    waiting += self._outside_names(each)
        return sorted(needed, key=self.program.start)

    @cached_property
    def _general_imports(self) -> list[ast.stmt]:
        return list(filter(self._is_general_import, self.program.tree.body))

    @cached_property
    def _top_level_setters(self) -> dict[str, list[ast.stmt]]:
        found = defaultdict(list)
        for statement in self.program.tree.body:
            for name in self._sets_up(statement):
                found[name].append(statement)
        return found

    def _is_general_import(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.ImportFrom):
            return statement.module == "__future__" or statement.names[0].name == "*"
        return isinstance(statement, ast.Import) and statement.names[0].name == "numpy"

    def _sets_up(self, statement: ast.stmt) -> set[str]:
        """Returns the names that a top-level statement binds, or whose entries or attributes it sets."""
        if isinstance(statement, Definition):
            return self.binds[statement]
        inner = self.program.within(statement)
        targets = [target for each in inner if isinstance(each, ast.Assign) for target in each.targets]
        changed = set(filter(None, map(root_name, targets))) - PLOTTING
        return changed.union(*(self.binds[each] for each in inner))

    def _outside_names(self, statement: ast.stmt) -> set[str]:
        return {
            name
            for each in self.program.within(statement)
            if not only_plots(each)
            for name in self.reads[each]
            if not (function := self.function_of[each]) or name not in self.locals_of[function]
        }

    @cached_property
    def setters_of(self) -> dict[tuple[Function | None, str], list[ast.stmt]]:
        """For each function, or None for the file, and each of its variables: the statements that set it."""
        found = defaultdict(list)
        for statement, names in self.binds.items():
            for name in names:
                found[self.function_of[statement], name].append(statement)
        return dict(found)

    @cached_property
    def locals_of(self) -> dict[Function | None, dict[str, ast.stmt]]:
        """For each function, and None for the file: its variables, and the statement that first sets each."""
        found: dict[Function | None, dict[str, ast.stmt]] = defaultdict(dict)
        for statement in self.program.statements:
            if isinstance(statement, Function):
                found[statement] |= dict.fromkeys(parameters_of(statement), statement)
            for name in self.binds[statement]:
                found[self.function_of[statement]].setdefault(name, statement)
        return found

    def variables_at(self, node: ast.AST) -> list[str]:
        """The variables that are set before `node`, innermost first."""
        statement, names = self.program.statement_of[node], []
        for each in self.program.ancestors(node):
            if isinstance(each, Comprehension):
                targets = [part for loop in each.generators for part in ast.walk(loop.target)]
                names += [part.id for part in targets if isinstance(part, ast.Name)]
            elif isinstance(each, ast.Lambda):
                names += parameters_of(each)
            elif isinstance(each, Function):
                is_own = each is self.function_of[statement]
                for name, setter in self.locals_of[each].items():
                    is_variable = setter is each or not isinstance(setter, Definition | Import)
                    if is_variable and (setter.lineno < statement.lineno or not is_own):
                        names.append(name)
        return list(dict.fromkeys([*names, *self.global_variables]))

    @cached_property
    def global_variables(self) -> list[str]:
        declared = [name for each in self.program.statements if isinstance(each, ast.Global) for name in each.names]
        plain = [each for each in self.top_level_for(self.entry_points) if isinstance(each, ast.Assign)]
        return [*declared, *(name for each in plain for name in sorted(self.binds[each]))]

    def is_defined(self, name: ast.Name) -> bool:
        """False only for a name that nothing in its scope sets."""
        functions = [each for each in self.program.ancestors(name) if isinstance(each, Function)]
        return (
            any(name.id in self.locals_of[each] for each in [*functions, None])
            or hasattr(builtins, name.id)
            or name.id in self.variables_at(name)
        )

    def _unread_at(self, node: ast.AST) -> set[str]:
        """Returns the variables that are set and never used, which often shows what a line should have used."""
        # A loop's own variable is often rightly unused. That only tells where another loop's is used instead.
        is_counter = isinstance(node, ast.Name) and node.id in self._loop_variables
        loops = [each for each in self.program.ancestors(node) if isinstance(each, ast.For) and is_counter]
        scopes = [self.function_of[self.program.statement_of[node]], *loops]
        return set().union(*(self._unread_in.get(each, ()) for each in scopes)) - {"_", "self"}

    @cached_property
    def _loop_variables(self) -> set[str]:
        return {name for each in self.program.statements if isinstance(each, ast.For) for name in self.binds[each]}

    @cached_property
    def _unread_in(self) -> dict[ast.AST | None, set[str]]:
        found: dict[ast.AST | None, set[str]] = {}
        for scope in self.program.statements:
            if isinstance(scope, Function | ast.For):
                names = (
                    set(self.locals_of[scope]) - self._loop_variables
                    if isinstance(scope, Function)
                    else self.binds[scope]
                )
                users = [each for each in self.program.within(scope) if not only_displays(each)]
                found[scope] = names.difference(*(self.reads[each] for each in users))
        return found

    @cached_property
    def useful(self) -> set[ast.stmt]:
        return self.useful_for(self.entry_points)

    def _useful_for(self, entry_points: frozenset[str]) -> set[ast.stmt]:
        """Returns the statements that can affect what the entry points return or change."""
        names = {*entry_points}
        useful: set[ast.stmt] = set()
        reached = [each for top in self.top_level_for(entry_points) for each in self.program.within(top)]
        waiting = [each for each in reached if not only_displays(each)]
        while more := {each for each in waiting if self._matters(each, names, useful)}:
            useful |= more
            attributes = [
                node.attr for each in more for node in self.program.nodes_of[each] if isinstance(node, ast.Attribute)
            ]
            names = names.union(attributes, *(self.reads[each] for each in more))
            waiting = [each for each in waiting if each not in more]
        return useful

    def _matters(self, statement: ast.stmt, names: set[str], useful: set[ast.stmt]) -> bool:
        function, parent = self.function_of[statement], self.program.parent[statement]
        if function and function not in useful:
            return False
        match statement:
            case ast.FunctionDef(name=name) if isinstance(parent, ast.ClassDef):
                # A driver may call any method of a class that is graded.
                return parent in useful and (name in names or name.endswith("__") or parent.name in self.entry_points)
            case ast.If() | ast.For() | ast.While() | ast.With() | ast.Try():
                return any(each in useful for each in self.program.within(statement))
            case ast.Pass():
                return False
            case ast.Assign(targets=targets) if function:
                changed = [each for target in targets for each in getattr(target, "elts", [target])]
                return any(self._is_observed(each, function, names) for each in changed)
            case ast.AugAssign(target=target) if function:
                return self._is_observed(target, function, names) or root_name(target) in parameters_of(function)
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append" | "extend") as method)) if function:
                return self._is_observed(method, function, names)
        return bool(self.binds[statement] & names) if self.binds[statement] else function is not None

    def _is_observed(self, target: ast.AST, function: Function, names: set[str]) -> bool:
        is_part_of_argument = not isinstance(target, ast.Name) and root_name(target) in parameters_of(function)
        return root_name(target) in names or is_part_of_argument


def parameters_of(function: Function | ast.Lambda) -> list[str]:
    arguments = function.args
    every = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg]
    return [each.arg for each in every if each]
