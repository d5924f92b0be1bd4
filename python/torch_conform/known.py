"""Prints the bundled list for the findings of some runs, with the reasons that triage rules give.

A rule is broad: it says why a kind of difference happens. The entries made from it are narrow: each
holds the calls of findings that were really seen, so that a new bug still fails a run.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .program import find_program

Record = dict[str, Any]
VERDICT = ("fault", "reason", "untriaged")
#: An error's words are all that there is to know of these, so they get no witnesses.
LOW_KINDS = ("accepts-invalid", "unimplemented")
# Both run the same meta kernels, so what is known of the static one holds for the other.
ALSO_HOLDS_FOR = {"torch-fake": ["torch-fake", "torch-symbolic"]}
#: The list is built into the program.
MOST_PASSING_CALLS = 14
LONGEST_PASSING_CALL = 500
NOTE = "Made by torch_conform.known from corpus/triage.json; the triage is model-labelled."


def applies(rule: Record, finding: Record) -> bool:
    """Each other key of a rule is a regular expression, to be found in that key of the finding."""
    return all(
        re.search(pattern, str(finding.get(key) or ""))
        for key, pattern in rule.items()
        if key not in VERDICT
    )


def labelled(rules: list[Record], findings: list[Record]) -> tuple[list[Record], list[Record]]:
    """Entries without witnesses, and the findings that no rule explains."""
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    unexplained = []
    for finding in findings:
        rule = next((rule for rule in rules if applies(rule, finding)), None)
        if not rule:
            unexplained.append(finding)
            continue
        entry = {key: rule[key] for key in VERDICT if key in rule}
        entry["fault"] = finding[rule["fault"]] if rule["fault"] != "schema" else "schema"
        if finding["kind"] in LOW_KINDS:
            entry |= {key: finding[key] for key in ("kind", "symptom", "reference")}
            entry["subject"] = ALSO_HOLDS_FOR.get(finding["subject"], finding["subject"])
        key = "op" if finding["kind"] in LOW_KINDS else "id"
        names[json.dumps(entry, sort_keys=True), key].add(finding[key])
    entries = [json.loads(entry) | {key: sorted(names[entry, key])} for entry, key in names]
    return entries, unexplained


def with_witnesses(entries: list[Record], results: Sequence[Path]) -> list[Record]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "known.json")
        path.write_text(json.dumps({"format": 2, "entries": entries}))
        command = [find_program(), "upgrade", *map(str, results), f"--known={path}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        upgraded: list[Record] = json.loads(path.read_text())["entries"]
    for entry in (one for one in upgraded if "witnesses" in one):
        del entry["op"]  # the same code may serve overloads on which it was not seen
        for witness in entry["witnesses"]:
            witness.pop("examples", None)
            calls = [x for x in witness.pop("passing", ()) if len(str(x)) <= LONGEST_PASSING_CALL]
            witness["passing"] = calls[:MOST_PASSING_CALLS]
    return upgraded


def less_renewed(entries: list[Record], newer: list[Record]) -> list[Record]:
    """Without the witnesses of those findings that have a newer one."""

    def key(witness: Record) -> str:
        return str([witness[name] for name in ("op", "subject", "kind", "symptom", "needs")])

    renewed = {key(witness) for entry in newer for witness in entry.get("witnesses", ())}
    for entry in (one for one in entries if "witnesses" in one):
        entry["witnesses"] = [one for one in entry["witnesses"] if key(one) not in renewed]
    return [entry for entry in entries if entry.get("witnesses", True)]


def merged(entries: list[Record]) -> list[Record]:
    """Entries that say the same of other operators become one."""
    ops: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        ops[json.dumps(entry | {"op": None}, sort_keys=True)].update(entry.get("op", ()))
    whole = (json.loads(key) | {"op": sorted(ops[key])} for key in sorted(ops))
    return [{key: value for key, value in entry.items() if value != []} for entry in whole]


def text_of(entries: list[Record]) -> str:
    """The program finds an entry by its starting a line. A witness has one too, for diffs."""
    lines = (json.dumps(entry, separators=(",", ":")) for entry in entries)
    body = ",\n".join(line.replace('{"args":', '\n {"args":') for line in lines)
    return f'{{"format": 2, "note": "{NOTE}", "model_labelled": true, "entries": [\n{body}\n]}}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    parser.add_argument("results", type=Path, nargs="+", help="results folders")
    parser.add_argument("--keep", type=Path, help="an earlier list, whose entries stay")
    parser.add_argument("--renew", action="store_true", help="also for known ones of high severity")
    options = parser.parse_args()
    rules = json.loads(options.rules.read_text())
    entries = json.loads(options.keep.read_text())["entries"] if options.keep else []
    for folder in options.results:  # one by one, since they may be of different releases
        findings = json.loads((folder / "summary.json").read_text())["findings"]
        new = [x for x in findings if not x["known"] or (options.renew and x["severity"] == "high")]
        new = [x for x in new if x["reference"] == "torch-cpu" and not x.get("deliberate")]
        labels, unexplained = labelled(rules, [x for x in new if x["subject"].startswith("torch-")])
        newer = with_witnesses(labels, [folder])
        entries = less_renewed(entries, newer) + newer
        for finding in unexplained:
            print("no rule for", finding["id"], finding["op"], finding["cause"], file=sys.stderr)
    print(text_of(merged(entries)))


if __name__ == "__main__":
    main()
