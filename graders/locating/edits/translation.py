"""The solution's expressions, written in the student's variables.

A student's variable that was seen to hold one of the solution's values plays the part of whatever holds it there.
"""

import ast
import builtins
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from operator import attrgetter
from typing import NamedTuple, TypeGuard

from graders.locating.edits.edit import Subject
from graders.locating.edits.names import difference
from graders.locating.program import Comprehension, Function, Phrase, Precedence, precedence_of, spliced
from graders.locating.tracing import variable_name
from graders.locating.usage import Import, parameters_of

MOST_SPELLINGS = 4


class Spelling(NamedTuple):
    cost: float
    phrase: Phrase
    # The solution's statements that it takes text from, besides the one that it translates.
    inlined: frozenset[ast.stmt] = frozenset()


Spellings = tuple[Spelling, ...]


class Meaning(NamedTuple):
    """The ways to write one of the solution's names."""

    anywhere: list[Spelling]
    by_variable: dict[str, Spelling]
    # The only statement that sets it, whose formula can stand in its place.
    definition: ast.Assign | None = None


class Glossary:
    """What holds for every place in one of the student's functions, and so is worked out once."""

    def __init__(self, solution: Subject, student: Subject, function: Function | None) -> None:
        self.solution, self.student, self.function = solution, student, function
        self.holders, self.stand_ins = cache(self._holders), cache(self._stand_ins)
        self.parts_of, self.joined, self.meaning = cache(self._parts_of), cache(self._joined), cache(self._meaning)

    def _holders(self, node: ast.AST) -> dict[str, Spelling]:
        """Returns the student's variables that held the expression's value."""
        values, found = self.solution.trace.values.get(node, []), {}
        if isinstance(node, ast.expr) and values and (values[0].is_distinctive or variable_name(node)):
            for name in self.student.trace.variable_names:
                if values[0].key in (held := self.student.keys_of(name, self.function)):
                    found[name] = Spelling(-0.1 if values[-1].key in held else 0.15, Phrase(name))
        return found

    def _stand_ins(self, variable: str, function: Function) -> dict[str, Spelling]:
        """Returns the student's variables that may play the part of one in a function of the solution."""
        values, wanted = self.solution.values_in(variable, function), self.solution.keys_of(variable, function)
        same_place, costs = {}, {}
        if self.function and self.function.name == function.name:
            same_place = dict(zip(parameters_of(function), parameters_of(self.function), strict=False))
        for name in {*self.student.trace.variable_names, *same_place.values(), variable}:
            theirs, held = self.student.values_in(name, self.function), self.student.keys_of(name, self.function)
            # One that changes as the solution's does is a better match than the value that both started from.
            unlike = 0.6 * ((len(held) > 1) != (len(wanted) > 1) and bool(theirs)) + 0.1 * name.endswith("]")
            if same_place.get(variable) == name:
                costs[name] = -0.05
            elif shared := held & wanted:
                is_sure = any(each.is_distinctive and each.key in shared for each in values) or held == wanted
                costs[name] = unlike + 0.2 / len(shared) + 0.4 * (not is_sure) - 0.2 * (name == variable)
            elif name == variable:
                costs[name] = 0.6
            elif theirs and values and not difference(theirs[0], values[0]) and variable not in same_place:
                costs[name] = 1.2 + unlike + 0.8 * (name in same_place.values())
        return {name: Spelling(cost, Phrase(name)) for name, cost in costs.items()}

    def _meaning(self, node: ast.Name) -> Meaning:
        solution, name, numpy = self.solution, node.id, self.student.program.numpy_prefix
        function = solution.program.function_of(node)
        setter = solution.usage.locals_of[function].get(name) if function else None
        if self._is_bound_within(node):
            return Meaning([Spelling(0, Phrase(name))], {})
        if not function or not setter or isinstance(setter, Import):
            return Meaning(list(self._of_outer_name(name)), {})
        is_read, values = isinstance(node.ctx, ast.Load), solution.values_in(name, function)
        is_generator = is_read and values and values[0].type_name in ("Generator", "RandomState")
        anywhere = [Spelling(0.3, Phrase(f"{numpy}random"))] if is_generator and numpy is not None else []
        meaning = Meaning(anywhere, self.stand_ins(name, function))
        match solution.usage.setters_of.get((function, name)):
            case [ast.Assign(targets=[ast.Name()]) as only] if is_read and setter is only:
                return meaning._replace(definition=only)
        return meaning

    def _is_bound_within(self, node: ast.Name) -> bool:
        """Whether it belongs to a comprehension or lambda, which is translated together with its variables."""
        for each in self.solution.program.ancestors(node):
            if isinstance(each, ast.Lambda) and node.id in parameters_of(each):
                return True
            if isinstance(each, Comprehension):
                targets = [part for loop in each.generators for part in ast.walk(loop.target)]
                if node.id in [part.id for part in targets if isinstance(part, ast.Name)]:
                    return True
        return False

    def _of_outer_name(self, name: str) -> Iterator[Spelling]:
        functions, usage = self.student.program.functions, self.student.usage
        if hasattr(builtins, name) or any(name in names for names in usage.locals_of.values()):
            yield Spelling(0, Phrase(name))
        elif helper := self.solution.program.functions.get(name):
            alike = [
                other for other, each in functions.items() if len(parameters_of(each)) == len(parameters_of(helper))
            ]
            yield from (Spelling(0.3, Phrase(other)) for other in alike)

    def _parts_of(self, node: ast.AST) -> list[ast.AST]:
        if isinstance(node, ast.JoinedStr) or self._is_of_numpy(node):
            return []
        return [
            part
            for each in ast.iter_child_nodes(node)
            if each in self.solution.program.parent
            for part in (ast.iter_child_nodes(each) if isinstance(each, ast.comprehension | ast.arguments) else [each])
        ]

    def _is_of_numpy(self, node: ast.AST) -> TypeGuard[ast.Attribute]:
        owner = node.value if isinstance(node, ast.Attribute) else None
        return isinstance(owner, ast.Name) and f"{owner.id}." == self.solution.program.numpy_prefix

    def _joined(self, node: ast.AST, options: tuple[Spellings, ...]) -> Spellings:
        """Returns the likeliest ways to write the node, given those for each of its parts."""
        program, parts, numpy = self.solution.program, self.parts_of(node), self.student.program.numpy_prefix
        if self._is_of_numpy(node):
            return () if numpy is None else (Spelling(0, Phrase(numpy + node.attr)),)
        if isinstance(node, ast.JoinedStr) or len(parts) >= 8:
            return ()
        is_index = isinstance(node, ast.Slice) or (
            isinstance(program.parent[node], ast.Subscript) and isinstance(node, ast.Tuple)
        )
        precedence, found = Precedence.ATOM if is_index else precedence_of(node), []
        likely = [each[: 2 if len(parts) > 3 else MOST_SPELLINGS] for each in options]
        for chosen in sorted(product(*likely), key=lambda each: sum(map(_cost, each)))[:MOST_SPELLINGS]:
            pairs = zip(parts, chosen, strict=True)
            splices = [
                program.replace(part, new.phrase) for part, new in pairs if new.phrase.text != program.text(part)
            ]
            phrase = Phrase(spliced(program.text(node), splices, program.start(node)), precedence)
            found.append(Spelling(sum(map(_cost, chosen)), phrase, frozenset().union(*(one.inlined for one in chosen))))
        return tuple(found)


class Translator:
    """Translates for a place in the student's code where these variables have a value."""

    def __init__(self, glossary: Glossary, variables: Sequence[str]) -> None:
        self.glossary, self.variables = glossary, variables
        self._known: dict[object, Spellings] = {}

    def spellings(self, node: ast.AST) -> Spellings:
        """The likeliest few ways to write one of the solution's expressions or statements here."""
        if node not in self._known:
            self._known[node] = ()  # A definition that leads back to itself has no spelling.
            if isinstance(node, ast.Name):
                found = self._of_name(node)
            else:
                found = [*self._within_reach(self.glossary.holders(node)), *self.formulas(node)]
            best: dict[str, Spelling] = {}
            for each in sorted(found, key=_cost):
                best.setdefault(each.phrase.text, each)
            self._known[node] = tuple(best.values())[:MOST_SPELLINGS]
        return self._known[node]

    def formulas(self, node: ast.AST) -> Spellings:
        """As `spellings`, but none is only a variable that holds the value already."""
        if isinstance(node, ast.Name):
            return self.spellings(node)
        if (node, "formulas") not in self._known:
            found = self.glossary.joined(node, tuple(map(self.spellings, self.glossary.parts_of(node))))
            self._known[node, "formulas"] = (*found, *self._inlined_call(node)) if isinstance(node, ast.Call) else found
        return self._known[node, "formulas"]

    def _within_reach(self, by_variable: dict[str, Spelling]) -> list[Spelling]:
        return [by_variable[name] for name in self.variables if name in by_variable] if by_variable else []

    def _of_name(self, node: ast.Name) -> list[Spelling]:
        anywhere, stand_ins, definition = self.glossary.meaning(node)
        found = [*anywhere, *self._within_reach(stand_ins)]
        if definition:
            inlined = self.spellings(definition.value)
            found += [Spelling(each.cost + 0.7, each.phrase, each.inlined | {definition}) for each in inlined]
        return found

    def _inlined_call(self, call: ast.Call) -> Iterator[Spelling]:
        """The solution's own helper may be one of the student's under another name, or else its body is written out."""
        functions = self.glossary.solution.program.functions
        if not isinstance(call.func, ast.Name) or not (helper := functions.get(call.func.id)):
            return
        if not isinstance(result := helper.body[-1], ast.Return) or not result.value or call.keywords:
            return
        inner, given = (
            Translator(self.glossary, self.variables),
            dict(zip(parameters_of(helper), call.args, strict=False)),
        )
        for node in ast.walk(helper):
            if isinstance(node, ast.Name) and node.id in given:
                inner._known[node] = self.spellings(given[node.id])
        for each in inner.spellings(result.value):
            yield Spelling(each.cost + 0.5, each.phrase, each.inlined | {result})


_cost = attrgetter("cost")
