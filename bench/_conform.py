"""Runs the program for the benchmarks."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests/data"
PROGRAM = ROOT / "build/bin/conform"


def conform(*arguments: object, out: Path | None = None) -> dict[str, Any]:
    """The run's summary.json."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = out or Path(scratch)
        command = [PROGRAM, *arguments, "--out", folder]
        done = subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL)
        if done.returncode > 1:
            raise SystemExit(done.returncode)
        summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
        return summary


def op_flags(ops: list[str]) -> list[str]:
    return [word for op in ops for word in ("--op", op)]


def memory_below(pid: int) -> int:
    """In kB, of all descendants. Pages that forks share are counted once."""
    total = 0
    with contextlib.suppress(OSError, IndexError):  # they come and go
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                total += memory_below(int(child))
                total += int(
                    Path(f"/proc/{child}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
                )
    return total


def with_memory(*arguments: object, out: Path | None = None) -> tuple[dict[str, Any], list[int]]:
    """The summary, and the memory of all the run's processes in each second."""
    samples = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(conform, *arguments, out=out)
        while not wait([running], timeout=1).done:
            samples.append(memory_below(os.getpid()))
    return running.result(), samples
