"""Sets `fuzz` against `check` at equal time: branches of PyTorch's kernels, and deep mistakes."""

from __future__ import annotations

import argparse
from typing import Any

from _conform import DATA, conform

PAIR = ("--subject", "torch-fake", "--known", "none")
DEEP = ("--import", DATA / "deep_ops.py", "--op", "deep::*")


def total(summary: dict[str, Any], key: str) -> int:
    return sum(op.get(key, 0) for op in summary["ops"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--core-time", default="5m")
    parser.add_argument("--deep-time", default="30s")
    parser.add_argument("--shards", type=int, default=1, help="a seed takes one of so many")
    parser.add_argument("--only", choices=("core", "deep"))
    options = parser.parse_args()
    for seed in options.seeds:
        common = (*PAIR, "--seed", seed)
        for command in ("check", "fuzz"):
            line = f"seed {seed}, {command}:"
            if options.only != "deep":
                counting = ("--branches",) if command == "check" else ()
                ops = ("--op", "core", "--shard", f"{seed % options.shards + 1}/{options.shards}")
                core = conform(command, *counting, *common, *ops, "--time", options.core_time)
                line += f" {total(core, 'branches')} branches in {total(core, 'cases')} cases;"
            if options.only != "core":
                deep = conform(command, *common, *DEEP, "--time", options.deep_time)
                found = {one["op"] for one in deep["findings"] if one["kind"] == "size"}
                line += f" {len(found)} of {len(deep['ops'])} deep mistakes"
            print(line, flush=True)


if __name__ == "__main__":
    main()
