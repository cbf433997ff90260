"""Running commands under a clock, and the table of results."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UDICT = Path(sys.executable).with_name("udict")
# A child's peak memory starts at that of the process that made it, so a small one stands in between.
_MEASURED = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)
sys.exit(status)
"""


@dataclass
class Finished:
    stdout: str
    megabytes: int | None = None  # the peak of resident memory


def run(*command, memory=True, env=None, cwd=None):
    prefix = [sys.executable, "-S", "-c", _MEASURED] if memory else []
    done = subprocess.run(
        [*prefix, *map(str, command)], capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd
    )
    assert done.returncode == 0, done.stderr
    return Finished(done.stdout, int(done.stderr.split()[-1]) if memory else None)


def udict(home, *arguments, **options):
    return run(UDICT, "--home", home, "--offline", *arguments, **options)


def in_turn(home, *commands):
    """Run several commands; the result has the last one's output and the highest peak."""
    finished = [udict(home, *command) for command in commands]
    return Finished(finished[-1].stdout, max(step.megabytes for step in finished))


def seconds(work, rounds=1):
    """The best time of some rounds."""
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@dataclass
class Row:
    label: str
    seconds: float
    megabytes: int | None
    result: Any
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None  # the least that the ratio should be
    note: str = ""

    @property
    def ratio(self):
        return self.peer_seconds and self.peer_seconds / self.seconds

    def summary(self):
        return {name: value for name, value in vars(self).items() if name != "result"} | {"ratio": self.ratio}


def markdown(rows):
    lines = ["| Work | udict, s | Peak, MB | Beside | Its time, s | Ratio | Target | Note |", "| --- " * 8 + "|"]
    for row in rows:
        compared = [f"{row.peer_seconds:.3g}", f"{row.ratio:.3g}x"] if row.peer_seconds else ["", ""]
        target = f"{row.target:g}x" if row.target and row.ratio else ""
        if target and row.ratio < row.target:
            target += ", missed"
        cells = [row.label, f"{row.seconds:.3g}", row.megabytes or "", row.peer, *compared, target, row.note]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_heading(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
