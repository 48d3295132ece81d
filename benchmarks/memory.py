"""Whether the default set-up's memory stays flat while a class submits varied code, right and wrong."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import compress

import psutil

from .site import Site, Visitor, part_of
from .students import Class
from .submissions import Sample, varied

STEP = 2500
# Searches wait while there is grading to do, and all of them would take an hour. They get this long after each step.
SEARCH_SECONDS = 6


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
    with ThreadPoolExecutor(12) as pool:
        samples = list(compress(varied(), pool.map(partial(_ends, site), members.tokens, varied())))

    def send(number: int) -> None:
        sample, token = samples[number % len(samples)], members.tokens[number % len(members.tokens)]
        # A new statement draws new cases, so that nothing is a repeat.
        answer = Visitor(site.web.url).graded(token, f"{sample.code}\nversion = {number}\n", sample.exercise)
        assert answer["status"] == "graded"

    for done in range(0, count + 1, STEP):
        time.sleep(SEARCH_SECONDS)
        site.inside("abandon_searches")
        site.wait_until_idle()
        yield f"  After {done:6,} more submissions: {memory(site)}"
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(send, range(done, min(done + STEP, count))))


def _ends(site: Site, token: str, sample: Sample) -> bool:
    return Visitor(site.web.url).graded(token, sample.code, sample.exercise)["outcome"] != "timeout"
