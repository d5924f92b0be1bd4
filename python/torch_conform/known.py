"""Prints a known list for the findings of some runs, with the reasons that triage rules give.

A rule is broad: it says why a kind of difference happens. The entries made from it are narrow: they
name each overload, symptom and need that was really seen, so that a new bug still fails a run.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Record = dict[str, Any]
VERDICT = ("fault", "reason")
# Both run the same meta kernels, so what is known of the static one holds for the other.
ALSO_HOLDS_FOR = {"torch-fake": ["torch-fake", "torch-symbolic"]}


def applies(rule: Record, finding: Record) -> bool:
    """Each other key of a rule is a regular expression, to be found in that key of the finding."""
    return all(
        re.search(pattern, str(finding.get(key) or ""))
        for key, pattern in rule.items()
        if key not in VERDICT
    )


def entry_for(finding: Record, rule: Record) -> Record:
    subject, reference = finding["subject"], finding["reference"]
    fault = {"subject": subject, "reference": reference}.get(rule["fault"], rule["fault"])
    return {
        "kind": finding["kind"],
        "symptom": finding["symptom"],
        "needs": finding["needs"],
        "subject": ALSO_HOLDS_FOR.get(subject, subject),
        "reference": reference,
        "fault": fault,
        "reason": rule["reason"],
    }


def known_list(
    rules: list[Record], summaries: list[Record], kept: Sequence[Record] = ()
) -> tuple[str, list[Record]]:
    """The list's text, and the findings that no rule explains, which it leaves out."""
    (version,) = {summary["versions"]["torch"].partition("+")[0] for summary in summaries}
    ops: dict[str, set[str]] = defaultdict(set)
    for entry in kept:
        ops[json.dumps({key: entry[key] for key in entry if key != "op"})].update(entry["op"])
    unexplained = []
    for finding in (finding for summary in summaries for finding in summary["findings"]):
        if finding.get("deliberate") or not finding["subject"].startswith("torch-"):
            continue
        rule = next((rule for rule in rules if applies(rule, finding)), None)
        if rule:
            ops[json.dumps(entry_for(finding, rule))].add(finding["op"])
        else:
            unexplained.append(finding)
    entries = [json.dumps(json.loads(key) | {"op": sorted(ops[key])}) for key in sorted(ops)]
    note = "Made by torch_conform.known from corpus/triage.json; the triage is model-labelled."
    head = f'{{"format": 1, "torch": "{version}", "note": "{note}", "model_labelled": true, '
    head += '"entries": [\n'
    return head + ",\n".join(entries) + "\n]}", unexplained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    parser.add_argument("results", type=Path, nargs="+", help="results folders")
    parser.add_argument("--keep", type=Path, help="an earlier list, whose entries stay")
    options = parser.parse_args()
    summaries = [json.loads((folder / "summary.json").read_text()) for folder in options.results]
    kept = json.loads(options.keep.read_text())["entries"] if options.keep else []
    text, unexplained = known_list(json.loads(options.rules.read_text()), summaries, kept)
    print(text)
    for finding in unexplained:
        print("no rule for", finding["id"], finding["op"], finding["cause"], file=sys.stderr)


if __name__ == "__main__":
    main()
