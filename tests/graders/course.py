"""The bundled exercises, for the tests of their graders."""

from benchmarks.luck import EXERCISES
from graders.exercise import load_exercise

NAMES = sorted(folder.name for folder in EXERCISES.iterdir() if folder.is_dir())


def exercise(name):
    return load_exercise(EXERCISES / name)
