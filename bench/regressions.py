"""Does --baseline find the mistakes of bench/regression_edits.json, and call nothing else new?

With --to PYTHON, it sets that PyTorch against the pinned one on Core ATen instead, and runs the
repro of each finding that is called regressed or fixed on both.
"""

from __future__ import annotations

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from _conform import DATA, conform

EDITS = json.loads(Path(__file__).with_name("regression_edits.json").read_text())


def edited_python(folder: Path, edits: list[Any]) -> Path:
    folder.mkdir()
    runpy.run_path(str(DATA / "edited_torch.py"))["edited_torch"](folder, edits)
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return python


def function_of(finding: dict[str, Any]) -> str:
    return str((finding["origin"] or {}).get("function"))


def with_edits(scratch: Path, flags: list[str]) -> None:
    for edits in (EDITS[:1], EDITS):
        python = edited_python(scratch / str(len(edits)), edits)
        summary = conform("--python", python, "--baseline", sys.executable, "--changed", *flags)
        regressions = [one for one in summary["findings"] if one["since"] == "regressed"]
        named = {function_of(one) for one in regressions}
        serious = {function_of(one) for one in regressions if one["severity"] != "low"}
        overloads = {one["op"] for one in summary["ops"]}
        edited = {one["function"] for one in edits}
        print(f"{len(edits)} edits, {len(overloads)} overloads, {summary['seconds']:.0f} s")
        print(
            f"  missed: {sorted(edited - serious)}; other regressions: {named - edited}", flush=True
        )
    listed = conform("--python", python, "--op", *(one["op"] for one in EDITS), *flags)
    for edit in EDITS:
        known = [
            one["known"]
            for one in listed["findings"]
            if (one["op"], one["kind"]) == (edit["op"], edit["kind"]) and one["severity"] != "low"
        ]
        ending = "not met" if not known else "hidden" if all(known) else "new"
        print(f"with the bundled list alone, {edit['function']}: {ending}")


def nights(scratch: Path, count: int, seed: int) -> None:
    """The last of them runs on a build with one edit."""
    edited = edited_python(scratch / "edited", EDITS[:1])
    check = ["--op", "take.default", "rsub.Tensor", "--subject", "torch-fake", "--known", "none"]
    check += ["--only-regressions", "--time", "30s"]
    for number in range(count + 1):
        python = edited if number == count else sys.executable
        night = conform(
            "nightly", *check, "--python", python, "--seed", seed + number, out=scratch / "out"
        )
        print(f"night {number + 1}:", Counter(x["since"] for x in night["findings"]), flush=True)


def statuses(scripts: list[Path], python: str) -> list[int]:
    command: list[Any] = [python, DATA / "run_scripts.py", *scripts]
    return [status for status, _ in json.loads(subprocess.check_output(command))]


def upgrade(python: str, out: Path, flags: list[str]) -> None:
    summary = conform(
        "--python", python, "--baseline", sys.executable, "--op", "core", *flags, out=out
    )
    rows = [("regressed", one) for one in summary["findings"] if one["since"] == "regressed"]
    rows += [("fixed", one) for one in summary["fixed"]]
    scripts = [out / one["repro"] for _, one in rows]
    ends = zip(statuses(scripts, sys.executable), statuses(scripts, python), strict=True)
    for (since, one), (before, after) in zip(rows, ends, strict=True):
        cells = [since, one["op"], one["subject"], one["severity"], one["cause"], before, after]
        print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", metavar="PYTHON")
    parser.add_argument("--nights", type=int, help="so many of --only-regressions instead")
    parser.add_argument("--seed", type=int, default=1)
    options, flags = parser.parse_known_args()
    flags += ["--seed", str(options.seed)]
    with tempfile.TemporaryDirectory() as scratch:
        if options.to:
            upgrade(options.to, Path(scratch), flags)
        elif options.nights:
            nights(Path(scratch), options.nights, options.seed)
        else:
            with_edits(Path(scratch), flags)


if __name__ == "__main__":
    main()
