"""unmix's three faces."""

from collections.abc import Callable
from functools import cache, partial

import harness

from speed.options import options
from speed.timing import Contender, call, program

unmix = harness.import_unmix(options.build)


@cache
def command(arguments: str, judge: Callable | None = None) -> Contender:
    return program("command", f"unmix {arguments}", judge=judge)


def separate(arguments: str = "", judge: Callable | None = None) -> Contender:
    return command(f"separate {{files}} -o {{out}} {arguments}", judge)


@cache
def cpp(arguments: str, judge: Callable | None = None) -> Contender:
    """One of the programs beside this folder, which time the library in memory."""
    return program("C++", f"bench_{arguments}", prints_seconds=True, judge=judge)


python = partial(call, "Python")
