import os
import re
import signal
import sys
import time
import warnings
from pathlib import Path

import harness

from speed.options import options
from speed.results import Result, duration, print_growth, print_rows, print_summary, times
from speed.row import Growth, Row
from speed.rows import ROWS
from speed.timing import fastest, measure

LIMITS = "Hot loops beside the machine's limits"


def wanted(name: object) -> bool:
    return re.search(options.filter, str(name)) is not None


def main() -> None:
    chosen = list(filter(wanted, ROWS))
    if options.list:
        print(*chosen, *filter(wanted, [LIMITS]), sep="\n")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the contender and the inputs go too.
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    results, growths = [], []
    for index, row in enumerate(chosen, 1):
        print(
            f"{index} of {len(chosen)} at {time.perf_counter() - start:.0f} s. {row}",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if isinstance(row, Growth):
            sizes = (row.large.lasting(row.large.seconds // 10), row.large)
            growths.append((row, *(measure(row.ours, sound)[0] for sound in sizes)))
        elif row.ours.available:
            ours, (peer, theirs) = measure(row.ours, row.source)[0], fastest(row.peers, row.source)
            results.append(Result(row, ours, peer.name, theirs))
            print(f": {duration(ours)}, {times(results[-1].ratio)}", end="", file=sys.stderr)
        print(file=sys.stderr)

    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"# Speed on {len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else os.uname().machine}")
    if results:
        print_summary(results)
    if any(isinstance(row, Row) for row in chosen):
        print_rows(results, [row for row in chosen if not row.ours.available])
    if growths:
        print_growth(growths)
    if wanted(LIMITS):
        print(f"\n## {LIMITS}\n\n{harness.run([options.build / 'bench_limits'])}", end="")


main()
