"""The results as Markdown."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from harness import Table

from speed.row import Growth, Row
from speed.timing import Timing

MOST_GROWTH = 11


@dataclass(frozen=True)
class Result:
    row: Row
    ours: Timing
    peer_name: str
    peer: Timing

    @property
    def ratio(self) -> float:
        return self.peer.seconds / self.ours.seconds

    @property
    def gap(self) -> float:
        """Over 1, the goal is missed."""
        return (self.row.goal or 0) / self.ratio


def by_gap(results: Sequence[Result]) -> list[Result]:
    """Rows without a goal come last, slowest first."""
    return sorted(results, key=lambda result: (-result.gap, result.ratio))


def times(ratio: float | None) -> str:
    return f"{ratio:.0f}x" if ratio and ratio >= 10 else f"{ratio:.2g}x" if ratio else ""


def duration(timing: Timing) -> str:
    return f"{timing.seconds:.3g} s" if timing.seconds >= 0.9995 else f"{1000 * timing.seconds:.3g} ms"


def noted(text: str, timing: Timing) -> str:
    return f"{text} ({timing.note})" if timing.note else text


def print_summary(results: Sequence[Result]) -> None:
    print("\n## Summary, widest gap first\n\nA ratio is the time of the fastest peer, or of the baseline, over ours.\n")
    table = Table("Feature", "Against", "Geometric mean", "Least", "Goal", "Rows that meet it", "Peak MB")
    for feature in dict.fromkeys(result.row.feature for result in by_gap(results)):
        group = [result for result in results if result.row.feature == feature]
        ratios = [result.ratio for result in group]
        goals = sorted({result.row.goal for result in group if result.row.goal})
        table.row(
            feature,
            ", ".join(dict.fromkeys(result.peer_name.split(",")[0] for result in group)),
            times(statistics.geometric_mean(ratios)),
            times(min(ratios)),
            " or ".join(map(times, goals)),
            f"{sum(result.gap <= 1 for result in group)} of {len(group)}" if goals else "",
            math.ceil(max(result.ours.megabytes for result in group)),
        )


def print_rows(results: Sequence[Result], unavailable: Sequence[Row]) -> None:
    print("\n## Every row, widest gap first\n")
    print("The gap is the goal over the ratio. Memory is a process's peak, or what a Python call adds to it.\n")
    table = Table("Feature", "Through", "Input", "Time", "MB", "Fastest peer", "Its time", "Ratio", "Goal", "Gap")
    for result in by_gap(results):
        row, ours, peer = result.row, result.ours, result.peer
        table.row(
            *(row.feature, row.ours.name, row.source, noted(duration(ours), ours), math.ceil(ours.megabytes)),
            *(result.peer_name, noted(duration(peer), peer), times(result.ratio), times(row.goal)),
            f"{result.gap:.2f}" if row.goal else "",
        )
    for row in unavailable:
        table.row(row.feature, row.ours.name, row.source, "not available here", "", "", "", "", times(row.goal), "")


def print_growth(results: Sequence[tuple[Growth, Timing, Timing]]) -> None:
    print(f"\n## Scaling\n\nTen times the input may take {MOST_GROWTH} times the time.\n")
    table = Table("Feature", "Input", "A tenth of it", "MB", "All of it", "MB", "Growth", "Holds")
    for growth, small, large in results:
        factor = large.seconds / small.seconds
        cells = [cell for timing in (small, large) for cell in (duration(timing), math.ceil(timing.megabytes))]
        table.row(growth.feature, growth.large, *cells, f"{factor:.1f}x", "yes" if factor <= MOST_GROWTH else "NO")
