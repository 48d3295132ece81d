"""A program as a trial takes it: each top-level statement that matters by itself, so that an edit recompiles one."""

import ast
import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache

from graders.locating.program import Splice, last_line, spliced
from graders.locating.usage import Definition, Import, Usage, only_plots

Version = tuple[str, ...]
WORD = re.compile(r"\w+")


class Versions:
    def __init__(self, usage: Usage) -> None:
        self._usage, program = usage, usage.program
        # Drawing takes far longer than a trial may. The blanks keep every other character in its place.
        blanks = [
            Splice(program.start(each), program.end(each), "pass" + re.sub(".", " ", program.text(each))[4:])
            for each in program.statements
            if only_plots(each)
        ]
        self._code = spliced(program.code, blanks)
        self._last_lines = {_first_line(each): last_line(each) for each in program.tree.body}
        self._first_lines = list(self._last_lines)
        self._starts = list(map(program.line_start, self._first_lines))
        self._defined = {
            name for each in program.tree.body if isinstance(each, Definition | Import) for name in usage.binds[each]
        }
        self._unedited = cache(self._statements_for)

    def edited(self, names: Sequence[str], splices: Sequence[Splice] = ()) -> Version:
        """Returns what it takes to call `names`. That includes a helper or a module which only the edit uses."""
        named = self._defined.intersection(word for each in splices for word in WORD.findall(each.text))
        statements, added = dict(self._unedited(frozenset([*names, *named]))), []
        for splice in sorted(splices, reverse=True):
            is_insertion, is_indented = splice.start == splice.end, splice.text[:1] in " \t"
            if is_insertion and splice.text.endswith("\n") and not is_indented:
                added.append(splice.text)
                continue
            number = bisect(self._starts, splice.start - is_insertion) - 1
            if (line := self._first_lines[number]) in statements:
                statements[line] = spliced(statements[line], [splice], self._starts[number] - (line - 1))
        return (*added, *statements.values())

    def _statements_for(self, names: frozenset[str]) -> dict[int, str]:
        """Each is found by its first line, and keeps its line numbers through the empty lines before it."""
        start_of = self._usage.program.line_start
        return {
            line: "\n" * (line - 1) + self._code[start_of(line) : start_of(self._last_lines[line] + 1)]
            for line in map(_first_line, self._usage.top_level_for(names))
        }


def _first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])
