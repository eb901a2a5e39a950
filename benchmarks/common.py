"""Shared benchmark code: timing, whole-process measurement, and the result tables in the docs."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]
COMMAND = str(Path(sys.executable).with_name("dravidian-sarcasm"))
# Linux starts a child's peak memory at its parent's, so a small process launches the measured one.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class ProcessUsage(NamedTuple):
    seconds: float
    peak_mb: float


def measure_seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def measure_interleaved(jobs: Mapping[str, Callable[[], object]], repeats: int = 5) -> dict[str, float]:
    """Return each job's median seconds. The jobs alternate, so that machine noise affects all of them."""
    rounds = [{name: measure_seconds(job) for name, job in jobs.items()} for _ in range(repeats)]
    return {name: median(times[name] for times in rounds) for name in jobs}


def measure_process(*command: str | os.PathLike[str]) -> ProcessUsage:
    """Return the wall time and peak memory of a whole process."""
    completed = subprocess.run([sys.executable, "-c", LAUNCHER, *command], capture_output=True, text=True)
    if completed.returncode:
        raise RuntimeError(completed.stderr[-3000:])
    return ProcessUsage(*map(float, completed.stdout.split()))


def publish_table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table. With UPDATE_DOCS=1, also write it between the docs' markers for `name`."""
    lines = ("| " + " | ".join(map(str, row)) + " |\n" for row in (header, ["---"] * len(header), *rows))
    table = "".join(lines)
    print(table, flush=True)
    if os.environ.get("UPDATE_DOCS") != "1":
        return
    block = re.compile(rf"(<!-- table: {re.escape(name)} -->\n).*?(<!-- end table -->)", re.DOTALL)
    for page in (REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")):
        content, count = block.subn(lambda match: f"{match[1]}\n{table}\n{match[2]}", page.read_text("utf-8"))
        if count:
            page.write_text(content, "utf-8")
