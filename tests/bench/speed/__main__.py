import os
import re
import signal
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import harness

from speed.options import options
from speed.results import Result, duration, print_growth, print_rows, print_summary, times
from speed.row import Growth, Row
from speed.rows import ROWS
from speed.timing import Timing, fastest, measure

LIMITS = "Hot loops beside the machine's limits"


def wanted(name: object) -> bool:
    return re.search(options.filter, str(name)) is not None


def time_row(row: Row) -> Result:
    ours, (peer, theirs) = measure(row.ours, row.source, None)[0], fastest(row.peers, row.source)
    result = Result(row, ours, peer.name, theirs)
    print(f": {duration(ours)}, {times(result.ratio)}", end="", file=sys.stderr)
    return result


def time_growth(growth: Growth) -> tuple[Growth, Timing, Timing]:
    sizes = (growth.large.lasting(growth.large.seconds // 10), growth.large)
    small, large = (measure(growth.ours, sound, None)[0] for sound in sizes)
    return growth, small, large


def main() -> None:
    chosen = list(filter(wanted, ROWS))
    if options.list:
        print(*chosen, *filter(wanted, [LIMITS]), sep="\n")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the contender and the inputs go too.
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    results, growths = [], []
    untimed = [row for row in chosen if row.ours.available]
    # Neither a failed row nor an interruption loses the rest of the results.
    with suppress(KeyboardInterrupt):
        for index, row in enumerate(rows := untimed.copy(), 1):
            place = f"{index} of {len(rows)} at {time.perf_counter() - start:.0f} s"
            print(f"{place}. {row}", end="", file=sys.stderr, flush=True)
            with suppress(EOFError):
                if isinstance(row, Growth):
                    growths.append(time_growth(row))
                else:
                    results.append(time_row(row))
                untimed.remove(row)
            print(file=sys.stderr)

    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"# Speed on {len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else os.uname().machine}")
    if results:
        print_summary(results)
    if any(isinstance(row, Row) for row in chosen):
        print_rows(results, [row for row in chosen if not row.ours.available])
    if growths:
        print_growth(growths)
    if untimed:
        raise SystemExit("\n".join(["These rows failed or were not reached:", *map(str, untimed)]))
    if wanted(LIMITS):
        print(f"\n## {LIMITS}\n\n{harness.run([options.build / 'bench_limits'])}", end="")


main()
