"""Searches for publicly reported bugs of several calls, given one operator's name.

It prints what it finds with the report's calls. Whether that has the same cause has to be read.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from _conform import conform

#: By PyTorch's issue: the operator that is given, the subject, and the calls that it takes.
REPORTS = {
    175966: ("arange", "torch-inductor", "arange.*mul"),
    197739: ("argmin", "torch-inductor", "argmin"),
    133512: ("as_strided_copy", "torch-aot", r"_\.\w+ .*as_strided"),
    193265: ("cumsum", "torch-inductor", "full.*cumsum"),
    191449: ("resize_", "torch-inductor", "resize_"),
    197829: ("copy_", "torch-inductor", "slice.*clone.*copy_"),
    194558: ("constant_pad_nd", "torch-inductor", "constant_pad_nd.*mm"),
    196681: ("gelu", "torch-inductor", "gelu.*constant_pad_nd"),
    197716: ("mul", "torch-aot", "remainder.int"),
}


def search(number: int, out: Path, flags: list[str]) -> None:
    op, subject, wanted = REPORTS[number]
    folder = out / str(number)
    common = ("--calls", 4, "--known", "none", "--subject", subject)
    summary = conform("--op", f"aten::{op}", *common, *flags, out=folder)
    lines = [f"{number} ({op}): {sum(one['compared'] for one in summary['ops'])} cases"]
    for finding in summary["findings"]:
        case = json.loads((folder / finding["case"]).read_text())
        calls = " ".join(one["op"].removeprefix("aten::") for one in case.get("calls", ()))
        if re.search(wanted, calls):
            lines.append(f"  {finding['id']} {finding['kind']}: {calls}")
    print(*lines, sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=int, nargs="+", default=list(REPORTS))
    parser.add_argument("--out", type=Path, help="where the results are kept")
    parser.add_argument("--at-once", type=int, default=1)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.at_once) as pool:
        out, flags = options.out or Path(scratch), flags or ["--time", "10m"]
        list(pool.map(lambda number: search(number, out, flags), options.only))


if __name__ == "__main__":
    main()
