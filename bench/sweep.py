"""Sweeps all of ATen: what is reached, in what time and memory, and whether the repros hold."""

from __future__ import annotations

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from _conform import with_memory
from playwright.sync_api import sync_playwright

SUBJECT = ("--subject", "torch-fake", "--cases", 300, "--jobs", 2)


def sweep(seed: int, out: Path) -> dict[str, Any]:
    summary, memory = with_memory("--op", "aten::*", *SUBJECT, "--seed", seed, out=out)
    peak = max(memory)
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


def compare_ids(findings: list[dict[str, Any]], other: Path) -> None:
    """Of the findings whose overload, kind and symptom another run has too."""

    def symptom(finding: dict[str, Any]) -> tuple[str, ...]:
        return finding["op"], finding["kind"], finding["symptom"]

    theirs = json.loads((other / "summary.json").read_text())["findings"]
    symptoms, ids = set(map(symptom, theirs)), {finding["id"] for finding in theirs}
    for severity in ("high", "medium", "low"):
        shared = [f for f in findings if f["severity"] == severity and symptom(f) in symptoms]
        same = sum(finding["id"] in ids for finding in shared)
        print(f"{severity} findings with the same id in the other run: {same} of {len(shared)}")


def time_report(out: Path) -> None:
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto((out / "report.html").resolve().as_uri())
        page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
        opened = time.perf_counter()
        page.fill("#search", "convolution")
        searched = time.perf_counter()
    size = (out / "report.html").stat().st_size / 2**20
    print(
        f"report.html, {size:.1f} MiB: opens in {opened - start:.2f} s, "
        f"searches in {searched - opened:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the results here")
    parser.add_argument("--against", type=Path, help="a sweep on another seed, to compare ids with")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        findings = sweep(options.seed, out)["findings"]
        if options.against:
            compare_ids(findings, options.against)
        check_repros(findings, options.seed, out)
        time_report(out)


if __name__ == "__main__":
    main()
