"""Sweeps all of ATen: what is reached, in what time and memory, and whether the repros hold."""

from __future__ import annotations

import argparse
import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from _conform import conform

SUBJECT = ("--subject", "torch-fake", "--cases", 300, "--jobs", 2)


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


def sweep(seed: int, out: Path) -> dict[str, Any]:
    peak = 0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(conform, "--op", "aten::*", *SUBJECT, "--seed", seed, out=out)
        while not running.done():
            peak = max(peak, memory_below(os.getpid()))
            time.sleep(1)
    summary = running.result()
    ops, findings = summary["ops"], summary["findings"]
    print(f"{summary['seconds']:.0f} s, and at most {peak / 2**20:.1f} GiB, sampled each second")
    print("overloads:", dict(Counter(op["status"] for op in ops)))
    print("with 30 or more cases compared:", sum(op["compared"] >= 30 for op in ops))
    print("findings:", dict(Counter(finding["severity"] for finding in findings)))
    print("not known:", dict(Counter(f["severity"] for f in findings if not f["known"])))
    return summary


def check_repros(findings: list[dict[str, Any]], seed: int, out: Path) -> None:
    def status(finding: dict[str, Any]) -> int:
        return subprocess.run(
            [sys.executable, out / finding["repro"]], capture_output=True
        ).returncode

    sample = random.Random(seed).sample(findings, 100)
    with ThreadPoolExecutor(2) as pool:
        statuses = list(pool.map(status, sample))
    for finding, code in zip(sample, statuses, strict=True):
        if code != 1:
            print(f"exit {code}: {finding['id']} {finding['op']} {finding['kind']}")
    print(f"repros that exit 1 in a fresh interpreter: {statuses.count(1)} of {len(sample)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        check_repros(sweep(options.seed, out)["findings"], options.seed, out)


if __name__ == "__main__":
    main()
