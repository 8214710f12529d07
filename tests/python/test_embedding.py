"""The package inside a program that has threads and forks of its own."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import unmix

START = """
import os, signal, sys, threading, time
import numpy as np
import unmix

samples, rate = unmix.read("party.wav")
busy = threading.Event()

def in_the_background(job):
    def repeat():
        while True:
            job()
            busy.set()
    threading.Thread(target=repeat, daemon=True).start()
    busy.wait()

def linger(*_):
    busy.set()
    while True:
        time.sleep(0.001)

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

sys.slow_exit = SlowExit()  # The thread then asks for the GIL while the interpreter is shutting down.
"""


@pytest.fixture
def run(party, tmp_path):
    def run(program):
        unmix.write(tmp_path / "party.wav", party[1], party[2])
        done = subprocess.run([sys.executable, "-c", START + program], cwd=tmp_path, capture_output=True, timeout=120)
        assert (done.returncode, done.stderr.decode()) == (0, "")

    return run


@pytest.mark.parametrize(
    "job",
    [
        "unmix.read('party.wav')",
        "unmix.separate(samples, rate, method='fastica')",
        "unmix.separate(samples, rate, method='auxiva', iterations=10**6, progress=lambda *_: busy.set())",
        "unmix.separate_files('party.wav', 'out', progress=linger)",
        "unmix.FastICA(fun=linger).fit(samples)",
    ],
)
def test_the_program_may_end_while_a_daemon_thread_works(run, tmp_path, job):
    run(f"in_the_background(lambda: {job})")
    assert [path.name for path in tmp_path.iterdir()] == ["party.wav"]


def test_a_child_may_be_forked_while_another_thread_reads_and_writes(run):
    run("""
def work(name):
    unmix.write(name, samples[:2000], rate // 2)
    unmix.read([name, "short.wav"])

import warnings
warnings.simplefilter("ignore")
unmix.write("short.wav", samples[:4000], rate)
in_the_background(lambda: work("thread.wav"))
for _ in range(40):
    if os.fork() == 0:
        signal.alarm(30)
        work("child.wav")
        os._exit(0)
    assert os.wait()[1] == 0
""")


def test_nothing_private_is_imported_from_other_packages():
    for path in Path(unmix.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
                    assert name.startswith("unmix.") or "._" not in name, path
