"""Is a group what one fix removes? Mends ten causes in a copy of PyTorch, and reruns the repros."""

from __future__ import annotations

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from _conform import DATA, conform

Record = dict[str, Any]


def gone_with(fixes: list[Record], findings: list[Record], out: Path) -> list[Record]:
    """Those whose repro no longer shows them."""
    with tempfile.TemporaryDirectory() as scratch:
        edited = runpy.run_path(str(DATA / "edited_torch.py"))["edited_torch"](Path(scratch), fixes)
        command: list[Any] = [
            sys.executable,
            DATA / "run_scripts.py",
            *(out / f["repro"] for f in findings),
        ]
        environment = os.environ | {"PYTHONPATH": str(edited)}
        ends = json.loads(subprocess.check_output(command, env=environment))
    return [finding for finding, (status, _) in zip(findings, ends, strict=True) if status != 1]


def measure(out: Path) -> None:
    fixes = json.loads(Path(__file__).with_name("group_fixes.json").read_text())
    every = json.loads((out / "summary.json").read_text())["findings"]
    serious = [f for f in every if f["severity"] != "low" and f["subject"] == "torch-fake"]
    sizes = Counter(finding["group"] for finding in serious)
    print(f"{len(serious)} serious findings in {len(sizes)} groups:", sorted(sizes.values())[-5:])
    # All fixes at once tell which findings are worth trying with each.
    touched = gone_with(fixes, [f for f in serious if f["kind"] != "crash"], out)
    unsteady = gone_with([], [f for f in touched if sizes[f["group"]] < 50], out)
    print("repros that pass without any fix:", [finding["op"] for finding in unsteady])
    touched = [finding for finding in touched if finding not in unsteady]
    for fix in fixes:
        own = [f for f in serious if (f["op"], f["kind"]) == (f"aten::{fix['op']}", fix["kind"])]
        if not own:
            print(f"{fix['op']}: this sweep has no such finding")
            continue
        group = max((finding["group"] for finding in own), key=lambda one: sizes[one])
        # The members of a large group go by their own fix, and need not be run with the others.
        tried = [f for f in touched if f["group"] == group or sizes[f["group"]] < 50]
        gone = gone_with([fix], tried, out)
        outside = [finding["op"] for finding in gone if finding["group"] != group]
        print(
            f"{fix['function']}, {fix['kind']}: {len(gone) - len(outside)} of {sizes[group]} go, "
            f"and {len(outside)} outside {outside}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, help="of a sweep with torch-fake; else one is made")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.results:
            conform("--op", "aten::*", "--subject", "torch-fake", "--cases", 60, out=Path(scratch))
        measure(options.results or Path(scratch))


if __name__ == "__main__":
    main()
