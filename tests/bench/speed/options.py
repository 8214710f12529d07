"""The command line, and the folder for the inputs and outputs of this run."""

import tempfile
from pathlib import Path

import harness

parser = harness.parser("Times every feature beside the fastest peer that does the same job.")
parser.prog = "scripts/benchmark"
parser.add_argument("filter", nargs="?", default="", help="a regular expression: time only the rows that it matches")
parser.add_argument("--list", action="store_true", help="print the names of the rows, and time nothing")
options = parser.parse_args()

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
