"""Which part of an iterative method each statement plays, by its form. The parts are those of `Mistake.part`."""

import ast

from graders.locating.edits.edit import Subject
from graders.locating.edits.shuffles import SHUFFLES, SINGLE_DRAWS
from graders.locating.program import callee_name
from graders.locating.usage import root_name


def parts_played(subject: Subject, statement: ast.stmt) -> set[str]:
    program, usage = subject.program, subject.usage
    is_repeated = bool(program.loops_around(statement))
    called = {callee_name(each) for each in program.nodes_of[statement] if isinstance(each, ast.Call)}
    match statement:
        case ast.While():
            return {"stop"}
        case ast.If() if any(isinstance(each, ast.Break | ast.Return) for each in statement.body):
            return {"stop"}
        case _ if called & (SHUFFLES | SINGLE_DRAWS):
            return {"batches"}
        case ast.For(iter=ast.Call(args=[_, _, _])):
            return {"batches"}
        case ast.For():
            return {"stop", "batches", "count"}
        case ast.Return(value=ast.expr() as value) if (seen := subject.trace.first(value)) and seen.type_name == "bool":
            return {"stop"}
        case ast.Assign(value=ast.List()):
            return {"record"}
        case ast.Return():
            return {"result", "count"}
        case ast.Expr() if called & {"append", "extend"}:
            return {"record"}
        case ast.AugAssign(value=ast.Constant()):
            return {"count"}
        case ast.Assign() | ast.AugAssign() if is_repeated:
            target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[0]
            renews = isinstance(statement, ast.AugAssign) or root_name(target) in usage.reads[statement]
            # A change in place, or a second name for an array, can alter the rows that were recorded.
            is_shared = isinstance(statement, ast.AugAssign) or isinstance(statement.value, ast.Name)
            if is_shared and (seen := subject.trace.first(target)) and seen.is_array:
                return {"update", "rate", "record"}
            return {"update", "rate"} if renews else {"gradient", "rate", "batches"}
        case ast.Assign():
            return {"start", "scaling", "record"}
    return set()
