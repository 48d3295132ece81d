"""Whether the default set-up's memory stays flat while a class submits varied code, right and wrong."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from .site import Site, Visitor, part_of
from .students import Class
from .submissions import varied

STEP = 2000


def memory(site: Site) -> str:
    """Gives the PSS, which counts a page that several processes share once."""
    sizes: Counter[str] = Counter()
    for process in site.processes():
        with suppress(psutil.Error):
            sizes[part_of(process)] += process.memory_full_info().pss
    parts = ", ".join(f"{part} {size / 1e6:.0f}" for part, size in sorted(sizes.items()))
    return f"{sizes.total() / 1e6:.0f} MB ({parts})"


def over_many_submissions(members: Class, count: int = 20_000) -> Iterator[str]:
    site = members.site
    members.use_the_site()
    # Once each, to leave out the endless loops, which would take an hour and hold no memory.
    samples = [each for n, each in enumerate(varied()) if _ends(members, n, each.code, each.exercise)]

    def send(number: int) -> None:
        sample, token = samples[number % len(samples)], members.tokens[number % len(members.tokens)]
        # A new statement draws new cases, so that nothing is a repeat. One in fifty waits for its location too.
        ask = Visitor.located if number % 50 == 0 else Visitor.graded
        answer = ask(Visitor(site.web.url), token, f"{sample.code}\nversion = {number}\n", sample.exercise)
        assert answer["status"] == "graded"

    for done in range(0, count + 1, STEP):
        site.inside("abandon_searches")
        site.wait_until_idle()
        yield f"  After {done:6,} more submissions: {memory(site)}"
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(send, range(done, min(done + STEP, count))))


def _ends(members: Class, number: int, code: str, exercise: str) -> bool:
    return members.api.graded(members.tokens[number], code, exercise)["outcome"] != "timeout"
