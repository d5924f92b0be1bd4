"""How many public bug reports does a search find again, given only the operator and the subject?"""

from __future__ import annotations

import argparse
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from _conform import DATA, conform, op_flags


def found_again(folder: Path, python: str, version: str, cases: int, seed: int) -> dict[str, bool]:
    by_subject: dict[str, dict[Path, Any]] = defaultdict(dict)
    for path in sorted(folder.glob("*.json")):
        case = json.loads(path.read_text())
        if version in case["note"]:
            by_subject[case["subject"]][path] = case
    common = ("--python", python, "--known", "none")
    found = {}
    for subject, reports in by_subject.items():
        ops = op_flags([case["op"] for case in reports.values()])
        searched = conform(*ops, *common, "--subject", subject, "--cases", cases, "--seed", seed)
        replayed = conform("replay", *reports, *common)
        for path, case in reports.items():
            # The same kind is not enough: it must have the report's symptom too.
            ours, theirs = (
                {
                    f["symptom"]
                    for f in run["findings"]
                    if (f["op"], f["kind"]) == (case["op"], case["kind"])
                }
                for run in (searched, replayed)
            )
            found[f"{path.stem} on {version}"] = bool(ours & theirs)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=DATA / "reported")
    options = parser.parse_args()
    found: dict[str, bool] = {}
    for version, variable in (("2.14.1", "CONFORM_PYTHON"), ("2.5.1", "CONFORM_OLD_PYTHON")):
        if variable in os.environ:
            found |= found_again(
                options.folder, os.environ[variable], version, options.cases, options.seed
            )
        else:
            print(f"left out PyTorch {version}: {variable} is not set")
    for name in (name for name, again in found.items() if not again):
        print("missed:", name)
    print(f"found again: {sum(found.values())} of {len(found)}")


if __name__ == "__main__":
    main()
