"""Run piecework as a whole command, and measure what it costs."""

import os
import subprocess
import sys
from dataclasses import dataclass

# A child starts with its parent's peak memory on record, so each command is started by a small process of its own.
MEASURE = """
import resource, subprocess, sys, time
start_s = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)
sys.exit(status > 1)
"""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_gb: float


def run(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "piecework", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")
