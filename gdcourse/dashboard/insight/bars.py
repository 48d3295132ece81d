from dataclasses import dataclass, field

from ..lookup import Person


@dataclass
class Bar:
    """One line of a chart, and the students behind it."""

    label: str
    # "right", "unnamed" or "".
    look: str = ""
    students: list[Person] = field(default_factory=list)
    # How many students the bar is a share of.
    whole: int = 0

    @property
    def percent(self) -> int:
        return round(100 * len(self.students) / self.whole) if self.whole else 0
