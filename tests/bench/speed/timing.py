"""How things are timed: each contender in a process of its own, by its quickest run in half a second."""

import ctypes
import math
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import harness
from threadpoolctl import threadpool_limits

from speed.inputs import Input
from speed.options import SCRATCH, options

BUDGET_SECONDS = 0.5
Job = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float = 0
    note: str = ""  # Whether the result was right, or how the time was arrived at.


@dataclass(frozen=True)
class Contender:
    name: str
    time: Callable[[Any], Timing]
    available: bool = True
    piece: Callable[[Any], Any] | None = None  # Gives a shorter sound, whose time is scaled up to the whole.


def least_seconds(job: Job, budget: float = BUDGET_SECONDS) -> tuple[float, Any]:
    """With the last result."""
    least, end = math.inf, time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        result = job()
        least = min(least, time.perf_counter() - start)
        if time.perf_counter() > end:
            return least, result
        del result


def words_of(template: str, source: Input, out: str) -> list[str]:
    """A word in braces is an attribute of the input, and `{out}` an empty folder."""
    words = []
    for word in template.split():
        if word.startswith("{") and not word.startswith("{out}"):
            value = getattr(source, word.strip("{}"))
            words += map(str, value if isinstance(value, list) else [value])
        else:
            words.append(word.replace("{out}", out))
    return words


def program(name: str, template: str, *, prints_seconds: bool = False, judge: Callable | None = None) -> Contender:
    """A whole command, found first in the build folder. `judge(input, printed, out)` gives the note."""

    def time_it(source: Any) -> Timing:
        os.environ["PATH"] = f"{options.build}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        os.environ["PYTHONPATH"] = f"{options.build / 'python'}:{Path(harness.__file__).parent}"
        runs: list[Timing] = []
        end = time.perf_counter() + BUDGET_SECONDS
        while not runs or time.perf_counter() < end:
            with tempfile.TemporaryDirectory(dir=SCRATCH) as out, tempfile.NamedTemporaryFile("r") as peak:
                # A child inherits its parent's peak memory, so the small GNU time stands between them once.
                meter = [] if runs else ["time", "-f", "%M", "-o", peak.name]
                seconds, printed = least_seconds(partial(harness.run, meter + words_of(template, source, out)), 0)
                note = judge(source, printed, Path(out)) if judge and not runs else ""
                runs.append(Timing(float(printed) if prints_seconds else seconds, int(peak.read() or 0) / 1024, note))
        return replace(runs[0], seconds=min(run.seconds for run in runs))

    return Contender(name, time_it)


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def time_call(job: Job, judge: Callable[[Any], str] | None = None, budget: float = BUDGET_SECONDS) -> Timing:
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before = megabytes("VmRSS")
    seconds, result = least_seconds(job, budget)
    return Timing(seconds, megabytes("VmHWM") - before, judge(result) if judge else "")


def call(name: str, prepare: Callable[[Any], Job], judge: Callable[[Any, Any], str] | None = None) -> Contender:
    """A Python call, which `prepare(input)` returns. Its memory is what it adds to the process."""
    return Contender(name, lambda source: time_call(prepare(source), judge and partial(judge, source)))


def iterated(name: str, prepare: Callable[[Any], Callable], timed: Sequence[int], wanted: int = 0) -> Contender:
    """The time of `wanted` iterations, or of one more if that is 0, from the line through two `timed` counts."""

    def time_it(source: Any) -> Timing:
        job = prepare(source)
        few, many = (time_call(partial(job, n_iter=count), budget=0.3) for count in timed)
        # A slow first call could pass for quick iterations, unless it is long anyway.
        again = time_call(partial(job, n_iter=timed[0]), budget=0) if few.seconds < 1 else few
        each = (many.seconds - min(few.seconds, again.seconds)) / (timed[1] - timed[0])
        if not wanted:
            return replace(many, seconds=each)
        return Timing(many.seconds + (wanted - timed[1]) * each, note=f"{wanted} iterations, scaled from {timed[1]}")

    return Contender(name, time_it)


def restricted(contender: Contender, how: str, restrict: Job) -> Contender:
    def time_it(source: Any) -> Timing:
        restrict()
        return contender.time(source)

    return replace(contender, name=f"{contender.name}, {how}", time=time_it)


@cache
def on_cores(count: int, contender: Contender) -> Contender:
    def restrict() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
        threadpool_limits(count)

    return restricted(contender, "1 core" if count == 1 else f"{count} cores", restrict)


def with_instructions(name: str, contender: Contender) -> Contender:
    flag = {"portable": "", "avx2": "avx2", "avx512": "avx512bw"}[name]
    limited = restricted(contender, name, partial(os.environ.update, UNMIX_INSTRUCTIONS=name))
    return replace(limited, available=flag in Path("/proc/cpuinfo").read_text())


@cache
def measure(contender: Contender, source: Input, patience: float | None) -> tuple[Timing, float]:
    """With the seconds that measuring took. A contender that needs over `patience` is stopped, as infinitely slow.

    One that fails raises EOFError.
    """
    if contender.piece and (piece := contender.piece(source)) != source:
        timing, took = measure(contender, piece, patience)
        note = f"{timing.note}, and from {piece.seconds} s at {piece.rate / 1000:g} kHz"
        return replace(timing, seconds=timing.seconds * source.seconds / piece.seconds, note=note), took

    def child() -> None:
        os.setpgid(0, 0)
        sender.send(contender.time(source))

    _ = source.files
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    start = time.perf_counter()
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(patience) else Timing(math.inf), time.perf_counter() - start
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.join()


def fastest(peers: Sequence[Contender], source: Input) -> tuple[Contender, Timing]:
    """The first peer should be the likely winner. It sets how long the others are waited for."""
    first, took = measure(peers[0], source, None)
    others = [measure(peer, source, 1.5 * took + 1)[0] for peer in peers[1:]]
    return min(zip(peers, [first, *others], strict=True), key=lambda pair: pair[1].seconds)
