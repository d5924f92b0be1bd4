"""Are all planted mistakes in custom operators found, and their correct twins left alone?"""

from __future__ import annotations

import argparse
import runpy

from _conform import DATA, conform


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    source = DATA / "planted_ops.py"
    expected = set(runpy.run_path(str(source))["EXPECTED"].items())
    options, more_flags = parser.parse_known_args()
    for seed in options.seeds:
        flags: tuple[object, ...] = ("--op", "planted::*", "--known", "none", "--seed", seed)
        flags += tuple(more_flags or ("--cases", 1000))
        summary = conform("--import", source, *flags)
        found = {(f["op"], f["kind"]) for f in summary["findings"]}
        serious = {f["op"] for f in summary["findings"] if f["severity"] != "low"}
        accused = sorted(op for op in serious if op.endswith("_ok.default"))
        print(
            f"seed {seed}: {len(expected & found)} of {len(expected)} found in "
            f"{summary['seconds']:.0f} s; missed {sorted(expected - found)}; "
            f"twins accused {accused}"
        )


if __name__ == "__main__":
    main()
