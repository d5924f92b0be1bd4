"""Prints operators.md, from what the built program lists."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build/bin/conform"
BUILT_IN = ("metaops", "oracle")
INTRODUCTION = """\
# Built-in operators

The ATen overloads that conform implements itself, with Core ATen's in bold. The other
implementations have what the installed PyTorch has: `conform list` shows those too.
[Adding one](../CONTRIBUTING.md#adding-a-built-in-operator) takes three files.

This page is generated: `./dev build && python3 docs/operators.py > docs/operators.md`.
"""


def main() -> None:
    listed = json.loads(subprocess.check_output([PROGRAM, "list", "--json", "--no-torch"]))["ops"]
    cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for op in listed:
        name, overload = op["op"].removeprefix("aten::").split(".")
        for implementation in op["implementations"]:
            cells[name][implementation].append(f"**{overload}**" if op["core"] else overload)

    print(INTRODUCTION)
    print("| operator |", " | ".join(f"`{one}`" for one in BUILT_IN), "|")
    print("| --- " * (1 + len(BUILT_IN)) + "|")
    having = [[op["core"] for op in listed if one in op["implementations"]] for one in BUILT_IN]
    totals = (f"{len(is_core)}, of which **{sum(is_core)}**" for is_core in having)
    print("| all |", " | ".join(totals), "|")
    for name, overloads in sorted(cells.items()):
        print(f"| `{name}` |", " | ".join(", ".join(overloads[one]) for one in BUILT_IN), "|")


if __name__ == "__main__":
    main()
