"""Edits that move, indent, remove or add whole statements."""

import ast
import math
from collections.abc import Iterator

from graders.locating.edits.edit import Edit, Later, Proposal, Subject
from graders.locating.edits.gaps import EXITS, Gap, over_lines, removal, unindented
from graders.locating.edits.names import MODULES
from graders.locating.edits.shuffles import calls_of
from graders.locating.kinds import Kind
from graders.locating.program import Function, Loop, Program, Splice, last_line
from graders.locating.usage import Definition, only_displays, parameters_of

# Longer runs can show where the fault is, but their fix would not be a small one.
MOST_LINES_MOVED = 6
# A move that is further than this costs too much ever to be tried.
MOST_LINES_PASSED = 30
STARTING_VALUES = ["0", "[]", "False", "True", "1", "()"]


def move_edits(subject: Subject, statement: ast.stmt, gaps: list[Gap]) -> Iterator[Proposal]:
    program = subject.program
    if isinstance(statement, ast.If) and subject.trace.ran(statement):
        yield from _other_branches(subject, statement)
    if not program.has_own_lines(statement) or only_displays(statement) or isinstance(statement, Definition):
        return
    if subject.trace.ran(statement) and not isinstance(statement, ast.Pass):
        yield from removal_edits(subject, statement)
    block = program.block_of[statement]
    place = block.index(statement)
    for run in [block[place : place + length] for length in range(1, min(4, len(block) - place) + 1)]:
        if len(lines := program.code_lines(run[0], run[-1])) <= MOST_LINES_MOVED and program.has_own_lines(run[-1]):
            yield Later(1.6 + 0.2 * len(lines), _moved(subject, run, gaps))
    yield Later(3.1, _repeated(subject, statement, gaps))


def removal_edits(subject: Subject, statement: ast.stmt) -> Iterator[Edit]:
    program = subject.program
    lines = program.code_lines(statement)
    if not program.has_own_lines(statement):
        return
    is_needed = _room_for(subject, {statement}, lines)[1] < math.inf
    if len(lines) <= MOST_LINES_MOVED and not isinstance(statement, Loop) and not is_needed:
        exits = any(isinstance(each, EXITS) for each in program.within(statement))
        kind, cost = (Kind.NEEDLESS_EXIT, 2) if exits else (Kind.NEEDLESS, 2.6)
        yield Edit(kind, cost + 0.2 * len(lines), (removal(program, [statement]),), lines, "", statement)
    if (
        isinstance(statement, ast.If | Loop)
        and not statement.orelse
        and len(lines) <= 3
        and program.has_own_lines(statement.body[0])
    ):
        splice = over_lines(program, statement, statement, unindented(program, statement.body))
        yield Edit(Kind.BRANCH if isinstance(statement, ast.If) else Kind.RANGE, 4, (splice,), lines, "", statement)


def _moved(subject: Subject, run: list[ast.stmt], gaps: list[Gap]) -> Iterator[Proposal]:
    program, first = subject.program, run[0]
    block, loops, lines = program.block_of[first], program.loops_around(first), program.code_lines(first, run[-1])
    taken, inside = removal(program, run), {each for statement in run for each in program.within(statement)}

    earliest, latest = _room_for(subject, inside, lines)

    def moved_to(gap: Gap, kind: Kind, cost: float) -> Iterator[Edit]:
        yield Edit(kind, cost, (taken, gap.insert(unindented(program, run))), lines, "", first)

    for gap in gaps:
        line = gap.line + gap.is_after
        passed = program.count_code_lines(*sorted([line, lines[0] if line <= lines[0] else lines[-1] + 1]))
        is_same_block = program.block_of[gap.statement] is block
        # A run of several statements is only indented: as a move, it is the same as a move of what it passes.
        if (
            passed > (MOST_LINES_PASSED if len(run) == 1 else 0)
            or gap.statement in inside
            or taken.start < gap.offset < taken.end
            or (is_same_block and not passed)
            or not earliest < line <= latest
        ):
            continue
        if len(gap.loops) != len(loops):
            kind = Kind.INSIDE_LOOP if len(gap.loops) < len(loops) else Kind.OUTSIDE_LOOP
        elif is_same_block or gap.loops != loops:
            kind = Kind.TOO_LATE if gap.offset <= taken.start else Kind.TOO_EARLY
        else:
            kind = Kind.BRANCH
        cost = (
            1.6
            + 0.2 * len(lines)
            + (1 + 0.15 * passed if passed else 0)
            + 0.7 * max(abs(len(gap.loops) - len(loops)) - 1, 0)
        )
        # A statement that belongs in a loop most often belongs at its top.
        cost -= 0.7 * bool(passed and kind is Kind.OUTSIDE_LOOP and gap.statement is gap.loops[0].body[0])
        is_rare = (kind is Kind.BRANCH and passed) or (isinstance(first, Loop | ast.Return) and passed)
        cost += 1.5 * bool(is_rare) + 0.8 * bool(taken.text)
        yield Later(cost, moved_to(gap, kind, cost))


def _room_for(subject: Subject, moved: set[ast.stmt], lines: tuple[int, ...]) -> tuple[int, float]:
    """Returns the lines that statements must stay between, or a variable would be read before anything sets it."""
    usage, first = subject.usage, min(moved, key=subject.program.start)
    function = usage.function_of[first]
    setters = usage.locals_of[function]
    needed = [setters[name].lineno for each in moved for name in usage.reads[each] if name in setters]
    earliest = max((line for line in needed if line < lines[0]), default=0)
    if not (own := {name for each in moved for name in usage.binds[each] if setters.get(name) in moved}):
        return earliest, math.inf
    for each in subject.program.within(function) if function else []:
        if each.lineno > lines[-1]:
            if own & usage.reads[each] and subject.trace.ran(each):
                return earliest, each.lineno
            own -= usage.binds[each]
    return earliest, math.inf


def _other_branches(subject: Subject, statement: ast.If) -> Iterator[Edit]:
    program, branch = subject.program, statement.orelse
    if not branch:
        return
    is_elif = program.code.startswith("elif", program.start(branch[0]))
    header = branch[0].lineno if is_elif else _else_line(program, statement)
    lines = tuple(sorted({header, *program.code_lines(branch[0], branch[-1])}))
    gone = Splice(program.line_start(header), program.line_start(last_line(statement) + 1), "")
    if len(lines) > MOST_LINES_MOVED:
        return
    yield Edit(Kind.NEEDLESS_EXIT if isinstance(branch[-1], EXITS) else Kind.NEEDLESS, 3, (gone,), lines, "", statement)
    if is_elif:
        return
    text = unindented(program, branch) if program.has_own_lines(branch[0]) else program.text(branch[0])
    for owner, kind, cost in [
        *((loop, Kind.EARLY_ELSE, 1.5) for loop in program.loops_around(statement)),
        (statement, Kind.BRANCH, 3.3),
    ]:
        end = program.line_start(last_line(owner) + 1)
        after = "".join(f"{program.indent_of(owner)}{line}\n" for line in text.split("\n"))
        yield Edit(kind, cost, (gone, Splice(end, end, after)), lines, "", statement)


def _else_line(program: Program, statement: ast.If) -> int:
    between = range(last_line(statement.body[-1]) + 1, statement.orelse[0].lineno + 1)
    return next(line for line in between if program.lines[line - 1].lstrip().startswith("else"))


def _repeated(subject: Subject, statement: ast.stmt, gaps: list[Gap]) -> Iterator[Edit]:
    """A statement that is right where it stands may be needed in a second place too."""
    program, usage = subject.program, subject.usage
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr) or statement.lineno != last_line(statement):
        return
    loops, names = program.loops_around(statement), usage.binds[statement]
    for gap in gaps:
        if program.block_of[gap.statement] is program.block_of[statement]:
            continue
        if names and len(gap.loops) > len(loops) and not gap.is_after:
            if gap.statement is gap.loops[0].body[0] and any(
                names & usage.reads[each] for each in subject.program.within(gap.loops[0])
            ):
                yield gap.edit(program.text(statement), 3.1, Kind.NOT_RESET, min(names))
        elif gap.is_after or isinstance(gap.statement, Loop | EXITS):
            yield gap.edit(program.text(statement), 4 if isinstance(statement, ast.Expr) else 4.8)


def added_edits(subject: Subject, function: Function, gaps: list[Gap]) -> Iterator[Edit]:
    """The statements that are most often forgotten."""
    if not gaps:
        return
    own = [each for each in subject.statements if subject.usage.function_of[each] is function]
    start, parameters = gaps[0], parameters_of(function)
    for name in sorted(_unset(subject, function, own)):
        user = next(each for each in own if name in subject.usage.reads[each] | subject.usage.binds[each])
        around = [user, *subject.program.ancestors(user)]
        for gap in [each for each in gaps if each.statement in around and not each.is_after]:
            firsts = [
                f"{each}[0]" for each, value in subject.variables(gap.statement).items() if value and value.has_length
            ]
            for rank, first in enumerate([*STARTING_VALUES, *parameters, *firsts]):
                yield gap.edit(f"{name} = {first}", 1.2 + 0.1 * rank + 0.3 * len(gap.loops), Kind.UNSET, name)
    for parameter, default in zip(function.args.args[::-1], function.args.defaults[::-1], strict=False):
        if isinstance(default, ast.List | ast.Dict):
            edit = start.edit(f"{parameter.arg} = {parameter.arg}.copy()", 1, Kind.SHARED_DEFAULT, parameter.arg)
            yield edit._replace(lines=(default.lineno, start.line))
    for name, value in subject.variables(start.statement).items():
        if name in parameters and value and value.size == 0:
            for result in ("0", "[]", name, "False", "True", "None"):
                yield start.edit(f"if len({name}) == 0:\n    return {result}", 2.4, Kind.EMPTY, name)
    # Where no caller uses its result, none is missing.
    callers = [subject.program.parent[each] for each in calls_of(subject.program, {function.name})]
    is_procedure = function.name == "__init__" or (
        bool(callers) and all(isinstance(each, ast.Expr) for each in callers)
    )
    is_procedure &= function.name not in subject.graded_names
    for gap in gaps:
        parent = subject.program.parent[gap.statement]
        if gap.is_after and parent is function:
            for result, cost in results_at(subject, gap.statement, function):
                yield gap.edit(f"return {result}", cost - 0.7 + 2 * is_procedure, Kind.NO_RETURN)
        elif gap.loops and not gap.is_after:
            yield from _skipped_when_empty(subject, gap)
        elif gap.loops:
            if isinstance(parent, ast.If):
                yield gap.edit("break", 3.3)
            if isinstance(gap.loops[0], ast.While):
                for name, value in subject.variables(gap.statement).items():
                    if (
                        value
                        and value.type_name == "int"
                        and len({each.key for each in subject.values_of(name, gap.statement)}) == 1
                    ):
                        is_tested = name in subject.usage.reads[gap.loops[0]]
                        yield gap.edit(f"{name} += 1", 3.5 - 1.5 * is_tested)
                        yield gap.edit(f"{name} -= 1", 5 - 2.5 * is_tested)


def _skipped_when_empty(subject: Subject, gap: Gap) -> Iterator[Edit]:
    """A group that the statement before has just picked may have no members."""
    block = subject.program.block_of[gap.statement]
    picked = subject.usage.binds[
        block[block.index(gap.statement) - 1] if gap.statement is not block[0] else gap.loops[0]
    ]
    for name in sorted(picked & subject.usage.reads[gap.statement]):
        if (value := subject.variables(gap.statement).get(name)) and value.has_length:
            is_mask = value.is_array and set(value.numbers) <= {0, 1}
            yield gap.edit(
                f"if {f'not {name}.any()' if is_mask else f'len({name}) == 0'}:\n    continue", 3.3, Kind.MISSING_TEST
            )


def _unset(subject: Subject, function: Function, own: list[ast.stmt]) -> set[str]:
    """The variables that a statement needed and found without a value."""
    trace, names = subject.trace, set()
    for statement in filter(trace.ran, own):
        for node in subject.program.nodes_of[statement]:
            is_needed = isinstance(statement, ast.AugAssign) or isinstance(getattr(node, "ctx", None), ast.Load)
            if isinstance(node, ast.Name) and is_needed and node.id not in trace.variables.get(function, {}):
                is_own = node.id in subject.usage.locals_of[function] and not isinstance(
                    subject.usage.locals_of[function][node.id], Definition
                )
                if is_own or not (subject.usage.is_defined(node) or node.id in MODULES):
                    names.add(node.id)
        if (
            isinstance(statement, ast.Expr)
            and isinstance(call := statement.value, ast.Call)
            and getattr(call.func, "attr", "") == "append"
        ):
            names |= subject.usage.reads[statement] & set(subject.usage.global_variables)
    return names


def results_at(subject: Subject, statement: ast.stmt, function: Function) -> Iterator[tuple[str, float]]:
    """What a function may have been meant to return there, with the cost of each."""
    inner = {name: None for each in subject.program.within(statement) for name in sorted(subject.usage.binds[each])}
    variables = inner | subject.variables(statement)
    for name, value in variables.items():
        yield name, 2.8 + 0.5 * (name in parameters_of(function))
        if value and value.has_length and not value.is_array:
            yield f"len({name})", 3
    if "self" in parameters_of(function):
        yield "self", 2
    yield from ((constant, 3) for constant in ("True", "False", "0", "[]"))
    for each in subject.program.within(function):
        if isinstance(each, ast.Return) and each is not statement and each.value and each.lineno == last_line(each):
            yield subject.program.text(each.value), 2.7
