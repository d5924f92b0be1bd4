"""Two real nights, with a mistake planted between them: time, memory, and what is new."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from _conform import op_flags, with_memory

# Only the second night has a meta kernel for `flip` that forgets the input's layout.
MISTAKE = """
import torch
from torch._subclasses.fake_impls import register_op_impl

@register_op_impl(torch.ops.aten.flip.default)
def flip(mode, function, x, dims):
    return x.new_empty(x.shape)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", nargs=2, default=["30m", "30m"], help="of each night")
    parser.add_argument("--op", nargs="+", default=["core"])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", type=Path, help="keep the results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        folder.mkdir(exist_ok=True)
        flags = (*op_flags(options.op), "--jobs", options.jobs)
        files = ("--corpus", folder / "corpus", "--import", folder / "patch.py")
        for night, patch in ((1, ""), (2, MISTAKE)):
            (folder / "patch.py").write_text(patch)
            timed = (*flags, *files, "--time", options.times[night - 1])
            summary, memory = with_memory("nightly", *timed, out=folder / f"night-{night}")
            tenth = len(memory) // 10
            peaks = [max(memory[i * tenth : (i + 1) * tenth]) // 1024 for i in range(10)]
            print(f"night {night}: {summary['seconds']:.0f} s; peak MiB in each tenth: {peaks}")
            new = [one for one in summary["findings"] if one.get("new", True) and not one["known"]]
            serious = [one for one in new if one["severity"] != "low"]
            cases = sum(op["cases"] for op in summary["ops"])
            print(
                f"  {cases} cases; {len(new)} new, {len(serious)} of them medium or high; "
                f"{len(summary.get('fixed', []))} fixed"
            )
            for one in serious if night == 2 else []:
                print("   ", one["op"], one["subject"], one["cause"], flush=True)


if __name__ == "__main__":
    main()
