"""What the lists in rows/ are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from speed.inputs import Input, Sound
from speed.timing import Contender, on_cores, with_instructions

GENERAL_GOAL = 20  # Against a peer, where nothing more is asked.


@dataclass(frozen=True)
class Row:
    feature: str
    goal: float | None  # The least ratio of the fastest peer's time to ours.
    ours: Contender
    peers: Sequence[Contender]
    source: Input

    def __str__(self) -> str:
        return f"{self.feature}: {self.ours.name}: {self.source}"


@dataclass(frozen=True)
class Growth:
    """Ten times the input may take eleven times the time."""

    feature: str
    ours: Contender
    large: Sound

    def __str__(self) -> str:
        return f"Scaling of {self.feature}: {self.ours.name}: {self.large}"


def rows(feature: str, goal: float | None, ours: Contender, peers: Sequence[Contender], *sources: Input) -> list[Row]:
    return [Row(feature, goal, ours, peers, source) for source in sources]


def on_other_machines(row: Row) -> list[Row]:
    """The row again with both sides on one core, and with ours held to each instruction set."""
    return [
        replace(row, ours=on_cores(1, row.ours), peers=[on_cores(1, peer) for peer in row.peers]),
        replace(row, ours=with_instructions("avx512", row.ours)),
        replace(row, ours=with_instructions("avx2", row.ours)),
        replace(row, ours=with_instructions("portable", row.ours), feature="Without vector instructions", goal=None),
    ]
