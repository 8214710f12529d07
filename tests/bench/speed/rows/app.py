"""The browser app beside the command, each with one core. The rows are timed once tests/app/run has tested a build."""

import json
import sys

import harness

from speed.inputs import Meeting, Room, Tracks
from speed.ours import separate
from speed.row import rows
from speed.timing import Contender, Timing, on_cores


def in_browser(name):
    def time_it(sound):
        found = json.loads(harness.run([sys.executable, harness.ROOT / "tests/app/measure.py", name, *sound.files]))
        again = f"then {found['again_seconds']:.1f} s, " if found["again_seconds"] else ""
        note = f"{again}longest stall {found['stall_seconds']:.1f} s, {found['idle_megabytes']:.0f} MB before"
        return Timing(found["seconds"], found["megabytes"], note)

    needs = ["site", "geckodriver"] if name == "firefox" else ["site"]
    is_ready = all((harness.ROOT / "build/app" / part).exists() for part in needs)
    return on_cores(1, Contender(name.capitalize(), time_it, available=is_ready))


SOUNDS = {
    "chromium": [Room(2, 2, 12), Meeting(3, 2, 120, 48000, encoding="PCM_16"), Tracks(3, 3, 30)],
    "firefox": [Room(2, 2, 12)],
}
COMMAND = on_cores(1, separate())

ROWS = [
    row for browser, sounds in SOUNDS.items() for row in rows("The app", 1 / 5, in_browser(browser), [COMMAND], *sounds)
]
