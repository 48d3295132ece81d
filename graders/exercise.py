"""An exercise is a folder: prompt.md, starter.py, solution.py and grader.py."""

import ast
import hashlib
import sys
import traceback
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType

from graders.grader import Function, Grader

FILES = ("starter.py", "solution.py", "grader.py")
# Modules that only load, explain, draw or prove. Like the sandbox, they are left out of the fingerprint.
NO_PART_IN_SCORES = {
    *("__init__", "exercise", "source", "notebooks", "report", "errors", "advice", "syntax", "copying", "proof"),
    *("describing", "picture", "imitations", "mistakes", "stop_reading", "trails"),
}


class ExerciseError(Exception):
    """A broken exercise file, with its name, line and cause."""

    def __init__(self, file: Path, cause: str, line: int | None = None) -> None:
        super().__init__(f"{file}:{line}: {cause}" if line else f"{file}: {cause}")

    @classmethod
    def caused_by(cls, error: BaseException, file: Path) -> "ExerciseError":
        """Points at the last line of the exercise's own files that `error` passed through."""
        if isinstance(error, SyntaxError):
            return cls(file, error.msg, error.lineno)
        own = [
            frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == file.parent
        ]
        cause = f"{type(error).__name__}: {error}"
        return cls(Path(own[-1].filename), cause, own[-1].lineno) if own else cls(file, cause)


@dataclass(frozen=True)
class Exercise:
    name: str
    # The last function in the starter is the one to write.
    function: str
    parameters: tuple[str, ...]
    starter: str
    solution: str
    # Changes whenever a grade might: with the exercise's files, or with the code that scores them.
    fingerprint: str
    grader: Grader
    # The solution's function. Courses are trusted, so it runs in this process.
    reference: Function


def load_exercise(folder: Path) -> Exercise:
    return _load(folder.absolute(), *(_read(folder / name) for name in FILES))


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ExerciseError(file, error.strerror or "cannot be read") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ExerciseError(file, "this is not UTF-8 text; save the file as UTF-8", line) from error


@lru_cache(maxsize=256)
def _load(folder: Path, starter: str, solution: str, grader_source: str) -> Exercise:
    function = _function_to_write(folder / "starter.py", starter)
    reference = getattr(_run(folder / "solution.py", solution), function.name, None)
    if not callable(reference):
        raise ExerciseError(folder / "solution.py", f"defines no {function.name}, the last function in starter.py")
    grader = getattr(_run(folder / "grader.py", grader_source), "grader", None)
    if not isinstance(grader, Grader):
        raise ExerciseError(folder / "grader.py", "needs a line such as: grader = Values(cases, example=(…,))")
    parameters = tuple(parameter.arg for parameter in [*function.args.posonlyargs, *function.args.args])
    decisive = "\0".join([function.name, solution, grader_source, _package_hash()])
    fingerprint = hashlib.sha256(decisive.encode()).hexdigest()
    return Exercise(folder.name, function.name, parameters, starter, solution, fingerprint, grader, reference)


def _function_to_write(file: Path, source: str) -> ast.FunctionDef:
    try:
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    except (SyntaxError, ValueError) as error:
        raise ExerciseError.caused_by(error, file) from error
    if not functions:
        raise ExerciseError(file, "defines no function for the student to write")
    return functions[-1]


def _run(file: Path, source: str) -> ModuleType:
    # Dataclasses look their module up by name.
    module = sys.modules[str(file)] = ModuleType(str(file))
    module.__file__ = str(file)
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ExerciseError.caused_by(error, file) from error
    return module


@cache
def _package_hash() -> str:
    package = Path(__file__).parent
    files = [file for folder in ("", "descent", "descent/shuffled") for file in sorted((package / folder).glob("*.py"))]
    files = [file for file in files if file.stem not in NO_PART_IN_SCORES]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
