"""Who shares the sandbox's processes, and what happens when any of them dies."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import psutil
import pytest

from benchmarks.programs import has_ended, wait_until
from graders.sandbox import Job, Limits, Sandbox, SandboxBusy, SandboxFault, SandboxUnavailable, keeper, policy

SLEEPER = Job("print('asleep'); import time; time.sleep(60)", limits=Limits(cpu_seconds=60))
FORK = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def child_limited_to(cpu_seconds, parent):
    """The limit tells a sleeper from the spare, and both from a child whose job is just ending."""

    def has_limit(child):
        try:
            with open(f"/proc/{child.pid}/limits") as limits:  # noqa: PTH123
                return cpu_seconds in limits.readlines()[1].split()
        except (OSError, IndexError):
            return False

    wait_until(lambda: any(map(has_limit, parent.children())))
    return next(filter(has_limit, parent.children()))


working_child = partial(child_limited_to, "61")
spare_child = partial(child_limited_to, "unlimited")


@pytest.fixture
def own():
    before = set(psutil.Process().children())
    with Sandbox() as sandbox:
        sandbox.run(Job(""))
        (parent,) = set(psutil.Process().children()) - before
        yield sandbox, parent


@pytest.mark.parametrize("victim", ["parent", "child"])
def test_a_killed_process_is_our_fault_and_the_next_run_works(own, victim):
    sandbox, parent = own
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, SLEEPER)
        child = working_child(parent)
        {"parent": parent, "child": child}[victim].kill()
        assert type(running.exception()) is {"parent": SandboxBusy, "child": SandboxFault}[victim]
    wait_until(lambda: has_ended(child))
    assert sandbox.run(Job("print(1)")).output == "1\n"


def test_a_forked_worker_shares_the_parent_and_takes_its_job_with_it_when_killed(own):
    sandbox, parent = own
    worker = FORK.Process(target=sandbox.run, args=[SLEEPER])
    worker.start()
    child = working_child(parent)
    worker.kill()
    worker.join()
    wait_until(lambda: has_ended(child))

    worker = FORK.Process(target=sandbox.close)
    worker.start()
    worker.join()
    assert sandbox.run(Job("print(1)")).output == "1\n"
    assert not has_ended(parent)


def test_time_without_a_core_is_not_held_against_the_code(own):
    sandbox, parent = own
    spare = spare_child(parent)
    spare.suspend()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, Job("print(1)", limits=Limits(cpu_seconds=0.1)))
        wait([running], timeout=policy.sleep_seconds(0.1) + 0.2)
        spare.resume()
        assert running.result().ending == "finished"


def test_a_job_starved_for_too_long_gets_no_verdict(monkeypatch):
    impatient = "from graders.sandbox import policy; policy.wall_seconds = lambda cpu: 0.05; main("
    monkeypatch.setattr(keeper, "START", keeper.START.replace("main(", impatient))
    with Sandbox() as sandbox, pytest.raises(SandboxBusy):
        sandbox.run(Job("while True: pass"))


def test_closing_ends_every_process(own):
    sandbox, parent = own
    processes = [parent, spare_child(parent), *parent.children()]
    sandbox.close()
    wait_until(lambda: all(map(has_ended, processes)))
    with pytest.raises(SandboxFault):
        sandbox.run(Job(""))


def test_nothing_outlives_a_killed_maker():
    program = f"from graders.sandbox import *; Sandbox().run({SLEEPER!r})"
    with subprocess.Popen([sys.executable, "-c", program]) as maker:
        wait_until(psutil.Process(maker.pid).children)
        (parent,) = psutil.Process(maker.pid).children()
        processes = [parent, working_child(parent), *parent.children()]
        maker.kill()
    wait_until(lambda: all(map(has_ended, processes)))


def test_a_parent_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setattr(keeper, "START", "raise ImportError('half installed')")
    with Sandbox() as sandbox, pytest.raises(SandboxFault, match="half installed"):
        sandbox.run(Job(""))


def test_without_libseccomp_no_code_is_run(monkeypatch):
    monkeypatch.setattr(keeper, "START", f"import sys; sys.modules['pyseccomp'] = None; {keeper.START}")
    with Sandbox() as sandbox, pytest.raises(SandboxUnavailable, match="Compose"):
        sandbox.run(Job(""))


def test_another_system_is_pointed_to_compose(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Sandbox() as sandbox:
        sandbox.warm()
        with pytest.raises(SandboxUnavailable, match="Compose"):
            sandbox.run(Job(""))
