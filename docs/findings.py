"""Rewrites the first table of docs/findings.md and its cases from proved results.

python docs/findings.py RESULTS NEWEST_PYTHON
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent
PROGRAM = DOCS.parent / "build/bin/conform"
COUNT = 25
HEAD = """# Findings in PyTorch {version}

The top {count} of the {groups} groups that the [sweeps](measurements.md#causes-and-proofs) found,
[in conform's own order](origins.md). None has been confirmed by PyTorch's maintainers, and in some
eager may be the wrong side. `docs/findings.py` writes this table.

Each operator links to its ordinary case. This writes `bug.md`, `repro.py` and `proof.py` for one,
or for the whole folder:

```sh
conform prove docs/findings/{example} --known none
```

| # | operator | subject | impact | what differs | origin | in {newest} |
| --- | --- | --- | --- | --- | --- | --- |
"""


def replayed(folder: Path, python: str) -> Any:
    with tempfile.TemporaryDirectory() as out:
        flags = ["--python", python, "--known", "none", "--out", out]
        subprocess.run([PROGRAM, "replay", folder, *flags], stdout=subprocess.DEVNULL)
        return json.loads(Path(out, "summary.json").read_text())


def fate(finding: Any, later: Any) -> str:
    def is_of_its_task(one: Any) -> bool:
        return (one["op"], one["subject"]) == (finding["op"], finding["subject"])

    symptoms = {one["symptom"] for one in filter(is_of_its_task, later["findings"])}
    if finding["symptom"] in symptoms:
        return "lives"
    has_agreed = any(one["agreed"] for one in filter(is_of_its_task, later["ops"]))
    return "fixed" if has_agreed else "fails otherwise" if symptoms else "not run"


def case_name(finding: Any) -> str:
    return f"{finding['op'].partition('::')[2].split('.')[0].strip('_')}-{finding['id']}.json"


def row(rank: int, finding: Any, later: Any) -> str:
    origin = finding["origin"]
    place = f"`{origin['function']}`, {origin['file'].rpartition('torch/')[2]}:{origin['line']}"
    cells = [
        str(rank),
        f"[`{finding['op'].removeprefix('aten::')}`](findings/{case_name(finding)})",
        finding["subject"],
        finding["impact"],
        " ".join([finding["symptom"], *(f"`{need}`" for need in finding["needs"])]),
        place if origin["file"].endswith(".py") else f"`{origin['function']}`",
        fate(finding, later),
    ]
    return f"| {' | '.join(cells)} |\n"


def main() -> None:
    results, python = Path(sys.argv[1]), sys.argv[2]
    summary = json.loads((results / "summary.json").read_text())
    by_id = {finding["id"]: finding for finding in summary["findings"]}
    top = [by_id[one] for one in summary["ranking"][:COUNT]]
    folder = DOCS / "findings"
    shutil.rmtree(folder)
    folder.mkdir()
    for finding in top:
        shutil.copy(results / finding["ordinary"], folder / case_name(finding))
    later = replayed(folder, python)
    head = HEAD.format(
        version=summary["versions"]["torch"],
        newest=later["versions"]["torch"].partition("+")[0],
        count=COUNT,
        groups=len({by_id[one]["group"] for one in summary["ranking"]}),
        example=case_name(top[0]),
    )
    rows = [row(rank, finding, later) for rank, finding in enumerate(top, 1)]
    page = DOCS / "findings.md"
    page.write_text(head + "".join([*rows, *page.read_text().partition("\n## Programs")[1:]]))


if __name__ == "__main__":
    main()
