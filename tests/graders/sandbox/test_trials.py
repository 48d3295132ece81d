from graders.sandbox.job import OBSERVE, OUT_OF_TIME, Job, Limits, Trials


def try_all(sandbox, bodies, calls=((2,), (3,)), total_seconds=2.0):
    versions = [("import numpy as np", f"def f(x):\n    {body}") for body in bodies]
    trials = Trials(versions, [0.005] * len(calls), total_seconds)
    return sandbox.run(Job("", "f", calls, trials=trials, timed=True))


def test_each_version_gives_its_own_values_and_equal_ones_are_shared(sandbox):
    double, same, square = try_all(sandbox, ["return 2 * x", "return x + x", "return x * x"]).trials
    assert [call.value for call in double.calls] == [4, 6]
    assert [call.value for call in square.calls] == [4, 9]
    assert same.calls[1] is double.calls[1]


def test_a_version_that_fails_in_any_way_leaves_the_next_alone(sandbox):
    swallows = "while True:\n        try: x += 1\n        except Exception: pass"
    bodies = ["while True: pass", swallows, "return f(x)", "return 1 / 0", "return (", "raise SystemExit", "return x"]
    *failed, last = try_all(sandbox, bodies).trials
    kinds = [trial.calls[0].raised.kind for trial in failed]
    assert kinds == [OUT_OF_TIME, OUT_OF_TIME, OUT_OF_TIME, "ZeroDivisionError", "TypeError", "SystemExit"]
    assert [call.value for call in last.calls] == [2, 3]


def test_a_version_that_cannot_be_interrupted_ends_its_process_long_before_the_limit(sandbox):
    run = try_all(sandbox, ["return x", "return sum(range(10**12))", "return x"])
    assert (run.ending, len(run.trials)) == ("crashed", 1)


def test_no_version_starts_after_the_time_for_all_of_them(sandbox):
    assert 1 <= len(try_all(sandbox, ["while True: pass"] * 500, total_seconds=0.05).trials) < 20


def test_a_trial_prints_nothing_and_reports_its_first_values(sandbox):
    body = f"print('seen')\n    for n in range(5): {OBSERVE}(7, np.ones((2, 3)) * n)"
    run = try_all(sandbox, [body], calls=[(0,)])
    count, values = run.trials[0].observed[7]
    assert (run.output, count) == ("", 5)
    assert [(each.shape, each.numbers[0]) for each in values] == [((2, 3), 0), ((2, 3), 1), ((2, 3), 2)]


def test_the_sandbox_and_not_the_code_says_how_much_time_was_used(sandbox):
    run = sandbox.run(Job("while True: pass", limits=Limits(cpu_seconds=0.05), timed=True))
    assert run.cpu_seconds >= 0.05
