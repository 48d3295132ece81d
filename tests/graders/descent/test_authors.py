"""Descent exercises as an instructor writes them from docs/descent-exercises.md."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.luck import EXERCISES
from graders.descent.mistakes import batches, gradient, record, scaling, stopping, update
from graders.descent.mistakes.catalog import Catalog
from graders.descent.simulation import simulate
from graders.exercise import ExerciseError, load_exercise
from graders.grader import Mistake
from graders.grading import grade
from graders.proof import try_mistake
from tests.graders.course import NAMES, exercise
from tests.graders.homework import prove

DOCS = Path(__file__).parents[3] / "docs"
IMPORTS = "import numpy as np\nfrom graders.descent import *\nfrom graders.grader import Mistake\n"
SOLUTION = """import numpy as np

def fit({arguments}):
    {begin}
    path, v = [theta0], 0
    for t in range(max_steps):
        theta = path[-1]
        e = X @ theta - y
        g = {gradient}
        if {stop}:
            break
        {update}
        path.append(theta)
    return path[-1], path, len(path) - 1
"""
PLAIN = {
    "arguments": "X, y, theta0, eta, k, max_steps, tol",
    "begin": "",
    "gradient": "2 / len(y) * X.T @ e",
    "stop": "np.linalg.norm(g) < tol",
    "update": "theta = theta - eta * g",
}
# For each exercise: the example's parts, and the lines of the solution that differ from batch descent.
WRITTEN = {
    "huber": (
        "k=2.0, loss=Loss(lambda s, y, *, k: np.where(abs(s - y) < k, (s - y) ** 2, 2 * k * abs(s - y) - k * k),"
        " lambda e, *, k: 2 * np.clip(e, -k, k))",
        {"gradient": "2 / len(y) * X.T @ np.clip(e, -k, k)"},
    ),
    "lasso": (
        "k=0.1, penalty=lambda theta, *, k: (k * abs(theta).sum(), k * np.sign(theta))",
        {"gradient": "2 / len(y) * X.T @ e + k * np.sign(theta)"},
    ),
    "rmsprop": (
        "k=0.8, optimizer=lambda g, s=0, *, k: (g / (np.sqrt(s := k * s + (1 - k) * g * g) + 0.01), s)",
        {"update": "v = k * v + (1 - k) * g * g; theta = theta - eta * g / (np.sqrt(v) + 0.01)"},
    ),
    "clipping": (
        "k=3.0, optimizer=lambda g, *, k: (g * min(1, k / np.linalg.norm(g)),)",
        {"update": "theta = theta - eta * g * min(1, k / np.linalg.norm(g))"},
    ),
    "schedule": ("k=0.9, schedule=lambda t, *, k: k**t", {"update": "theta = theta - eta * k**t * g"}),
    "own stop": (
        "stop=StoppingRule('the largest slope', lambda run: abs(run.gradients).max(axis=1))",
        {"arguments": "X, y, theta0, eta, max_steps, tol", "stop": "abs(g).max() < tol"},
    ),
    "from zeros, no tolerance": (
        "",
        {"arguments": "X, y, eta, max_steps", "begin": "theta0 = np.zeros(X.shape[1])", "stop": "False"},
    ),
}


def write(folder, grader, solution):
    signature = re.search(r"def .*", solution)[0]
    files = {"grader.py": grader, "solution.py": solution, "starter.py": f"{signature}\n    pass\n", "prompt.md": "# A"}
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def written(folder, name, parts=None):
    lines = PLAIN | WRITTEN[name][1]
    example = f"THREE_POINTS.but(eta=0.1, max_steps=5, tol=1.0, {WRITTEN[name][0] if parts is None else parts})"
    grader = f"{IMPORTS}grader = DescentGrader({example}, arguments={lines['arguments']!r})"
    return write(folder, grader, SOLUTION.format(**lines))


@pytest.mark.parametrize("name", WRITTEN)
def test_an_author_gives_one_part_and_gets_the_cases_the_picture_and_the_mistakes(tmp_path, sandbox, name):
    assert prove(written(tmp_path, name), sandbox, seeds=1) == []
    found = load_exercise(tmp_path)
    code = found.solution.replace("- eta *", "- 0.01 *").replace("len(path) - 1", "len(path)")
    report = grade(found, code, 3, sandbox)
    assert report.picture.wrong_step == report.first_wrong_step
    assert sorted(report.mistakes) == ["ignores-rate", "steps-off-by-one"]


def test_any_penalty_brings_the_mistakes_in_its_factor(tmp_path, sandbox):
    found = load_exercise(written(tmp_path, "lasso"))
    assert grade(found, found.solution.replace("+ k *", "+ k / len(y) *"), 1, sandbox).mistakes == ["penalty-misscaled"]


def test_an_optimiser_with_state_works_on_shuffled_batches(tmp_path, sandbox):
    example = "THREE_POINTS.but(eta=0.1, batch_size=2, optimizer=lambda g, v=0: (v / 2 + g,) * 2)"
    grader = f"{IMPORTS}grader = DescentGrader({example}, arguments='X y theta0 eta batch_size epochs seed')"
    plain = exercise("minibatch-gd").solution.replace("path = [theta]", "path, v = [theta], 0")
    solution = plain.replace("eta * gradient", "eta * (v := v / 2 + gradient)")
    found = load_exercise(write(tmp_path, grader, solution))
    assert grade(found, solution.replace("default_rng", "RandomState"), 1, sandbox).score == 1
    assert grade(found, solution.replace("rng.permutation", "np.arange"), 1, sandbox).mistakes == ["no-shuffle"]
    assert grade(found, plain, 1, sandbox).first_wrong_step == 2


def test_check_fails_where_the_solution_and_the_model_disagree(tmp_path, sandbox):
    problems = prove(written(tmp_path, "schedule", "k=0.9, schedule=lambda t, *, k: k ** (t + 1)"), sandbox, seeds=1)
    assert problems and all("solution.py" in problem for problem in problems)


@pytest.mark.parametrize(
    ("parts", "words"), [("k=1, optimiser=print", "is it misspelt"), ("", r"names k, but the example has none")]
)
def test_a_slip_in_the_grader_is_told_at_its_line(tmp_path, parts, words):
    with pytest.raises(ExerciseError, match=rf"grader.py:4: .*{words}"):
        load_exercise(written(tmp_path, "schedule", parts))


def test_the_manuals_first_example_passes_check(tmp_path, sandbox):
    grader = re.search(r"```python\n(.*?)```", (DOCS / "descent-exercises.md").read_text(), re.DOTALL)[1]
    assert prove(write(tmp_path, grader, exercise("ridge").solution), sandbox, seeds=1) == []


def test_the_bundled_graders_import_only_names_that_a_manual_explains():
    manuals = "".join(file.read_text() for file in DOCS.glob("*.md") if "auth" in file.name or "descent" in file.name)
    trees = [ast.parse(file.read_text()) for file in EXERCISES.glob("*/grader.py")]
    imports = [node for tree in trees for node in tree.body if isinstance(node, ast.ImportFrom)]
    names = {each.name for node in imports if node.module.startswith("graders") for each in node.names}
    assert len(names) <= 25
    assert [name for name in names if not re.search(rf"\b{name}\b", manuals)] == []


def test_every_known_mistake_names_its_part_is_documented_and_is_proved_by_some_exercise():
    modules = batches, gradient, record, scaling, stopping, update
    known = [each for module in modules for each in vars(module).values() if isinstance(each, Mistake)]
    simulated = [each for found in map(exercise, NAMES) for each in found.grader.simulated_mistakes(found.reference)]
    proved = {mistake for each in simulated for mistake in each.mistakes}
    assert {each.id for each in known} <= {each.id for each in proved}
    assert [each.id for each in [*known, *proved] if not each.part] == []
    assert [each.id for each in proved if f"`{each.id}`" not in (DOCS / "grading.md").read_text()] == []


@pytest.mark.parametrize("name", ["ridge", "scaled-gd", "sgd-decay"])
def test_each_variant_of_a_step_is_named_as_its_mistake(name):
    found = exercise(name)
    cases = found.grader.draw(np.random.default_rng(5))
    variants = Catalog(found.grader.worked_example().descent, [], returns_steps=True).steps
    verdicts = {variant.evidence: try_mistake(found.parts[0], simulate(variant), cases)[1] for variant in variants}
    assert {evidence: problem for evidence, problem in verdicts.items() if problem} == {}


def test_a_descent_is_one_part_of_a_homework_and_has_a_wrong_stop_of_its_own(tmp_path, sandbox):
    grader = f"""{IMPORTS}from graders.parts import Part, Parts
CUBED = StoppingRule("the cube", lambda run: np.linalg.norm(run.gradients, axis=1) ** 3)
own = Variant(Mistake("cubed", "You cube it", "Why", "Hint"), "", stop=CUBED)
descent = DescentGrader(THREE_POINTS.but(eta=0.1, max_steps=3, tol=1), function="gradient_descent", mistakes=[own])
grader = Parts(Part("descent", 1, descent))"""
    found = load_exercise(write(tmp_path, grader, exercise("batch-gd").solution))
    assert grade(found, found.solution, 1, sandbox).score == 1
    assert grade(found, found.solution.replace(" < tol", " ** 3 < tol"), 1, sandbox).mistakes == ["cubed"]


def test_a_descent_on_batches_may_return_its_path_alone(tmp_path, sandbox):
    arguments = "X, y, theta0, eta, batch_size, epochs, seed"
    grader = f'{IMPORTS}grader = DescentGrader(THREE_POINTS.but(batch_size=2), arguments="{arguments}", returns="path")'
    solution = exercise("minibatch-gd").solution.replace("theta, np.array(path), len(path) - 1", "path")
    found = load_exercise(write(tmp_path, grader, solution))
    assert grade(found, solution, 1, sandbox).score == 1
    report = grade(found, solution.replace("return path", "return path if len(y) == 10 else 1 / 0"), 1, sandbox)
    assert (report.outcome, report.difference) == ("error", None)
