"""unmix's three faces."""

import json
from collections.abc import Callable
from dataclasses import replace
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


def outcome(summary: dict) -> str:
    """Shows that the input took the path that its row is meant to time."""
    return f"{len(summary['sources'])} {summary['verdict']}, by {summary['settings']['stages'][0]}"


def in_python(**settings: object) -> Contender:
    return python(lambda sound: partial(unmix.separate, sound.load(), sound.rate, **settings))


# With no options.
PLAIN = replace(separate("--json", lambda _sound, printed, _out: outcome(json.loads(printed))), name="unmix separate")
IN_PYTHON, IN_CPP = in_python(), cpp("library separate {files}")
