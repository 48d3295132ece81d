"""The student's code with some edits made, and where each of its lines came from."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate

from graders.locating.edits.edit import Edit
from graders.locating.kinds import CERTAIN, Kind
from graders.locating.program import Splice, spliced

MOST_LINES = 3


@dataclass(frozen=True)
class Repair:
    original: str
    code: str
    # Each was made on the code as the one before left it. Their lines are those of the original.
    edits: tuple[Edit, ...] = ()
    before: "Repair | None" = None

    @classmethod
    def of(cls, code: str) -> "Repair":
        return cls(code, code.removesuffix("\n") + "\n")

    def after(self, edit: Edit) -> "Repair":
        edits = (*self.edits, edit._replace(lines=self.origins_of(edit)))
        return replace(self, code=spliced(self.code, edit.splices), edits=edits, before=self)

    def origins_of(self, edit: Edit) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.origins[line] for line in edit.lines))

    @cached_property
    def origins(self) -> dict[int, int]:
        """For each line, the original's line that it is, or else the one at fault that it was written for."""
        if not self.before:
            return {line: line for line in range(1, self.code.count("\n") + 2)}
        edit, old = self.edits[-1], self.original.split("\n")
        moved = {old[line - 1].strip(): line for line in edit.lines}
        breaks = list(accumulate(len(line) + 1 for line in self.before.code.split("\n")))
        found, offset = {}, 0
        for number, line in enumerate(self.code.split("\n"), 1):
            offset += len(line) + 1
            # A line is known by its line break, which an edit within the line leaves alone.
            if (place := _place_before(offset - 1, edit.splices)) is None:
                found[number] = moved.get(line.strip(), edit.lines[0])
            else:
                found[number] = self.before.origins[bisect(breaks, place) + 1]
        return found

    @cached_property
    def lines(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(line for edit in self.edits for line in edit.lines))

    @cached_property
    def borrowed(self) -> frozenset[int]:
        return frozenset().union(*(edit.borrowed for edit in self.edits))

    def without_one_edit(self) -> Iterator["Repair"]:
        """Yields it with each earlier edit left out, where the last edit does not touch what that one wrote."""
        if not (self.before and self.before.before):
            return
        earlier, last = self.edits[-2:]
        splices = [
            (_place_before(each.start, earlier.splices), _place_before(each.end, earlier.splices), each)
            for each in last.splices
        ]
        moved = tuple(
            Splice(start, end, each.text) for start, end, each in splices if start is not None and end is not None
        )
        if len(moved) == len(splices):
            # Only the edit that is left out may have made that fault certain.
            base, kind = self.before.before, Kind.STATEMENT if last.kind in CERTAIN else last.kind
            yield replace(
                self,
                code=spliced(base.code, moved),
                edits=(*base.edits, last._replace(splices=moved, kind=kind)),
                before=base,
            )

    @property
    def is_near_its_lines(self) -> bool:
        """False where one edit has moved what another wrote, so that nothing changes beside the lines that it names."""
        matcher = SequenceMatcher(None, self.original.split("\n"), self.code.split("\n"), autojunk=False)
        changes = [(start, end) for change, start, end, _, _ in matcher.get_opcodes() if change != "equal"]
        return any(start <= line <= end + 1 for start, end in changes for line in self.lines)

    @cached_property
    def is_small(self) -> bool:
        """Whether it leaves every line but three as it was, and writes at most two more than it names."""
        numbered = enumerate(self.original.split("\n"), 1)
        kept = [line.rstrip() for number, line in numbered if number not in self.lines and line.strip()]
        written = [line.rstrip() for line in self.code.split("\n") if line.strip()]
        unread = iter(written)
        keeps_the_rest = all(line in unread for line in kept)
        return len(self.lines) <= MOST_LINES and keeps_the_rest and len(written) - len(kept) <= len(self.lines) + 2


def _place_before(place: int, splices: tuple[Splice, ...]) -> int | None:
    """Returns where a character stood before the splices, or None if one of them wrote it."""
    for start, end, text in sorted(splices):
        if place < start:
            break
        if place < start + len(text):
            return None
        place += end - start - len(text)
    return place
