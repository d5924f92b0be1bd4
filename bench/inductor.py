"""All of Core ATen under torch-inductor: its time, its memory, and a sample of its findings."""

from __future__ import annotations

import argparse
import random
from collections import Counter
from pathlib import Path

from _conform import with_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the results here")
    options = parser.parse_args()
    flags = ("--op", "core", "--subject", "torch-inductor", "--jobs", 2, "--known", "none")
    summary, memory = with_memory(*flags, "--seed", options.seed, out=options.out)
    print(f"{summary['seconds']:.0f} s, and at most {max(memory) / 2**20:.1f} GiB")
    print({key: sum(op[key] for op in summary["ops"]) for key in ("cases", "compared", "declined")})
    print("findings:", dict(Counter(finding["severity"] for finding in summary["findings"])))
    serious = [finding for finding in summary["findings"] if finding["severity"] != "low"]
    for finding in random.Random(options.seed).sample(serious, min(40, len(serious))):
        print(finding["id"], finding["op"], finding["message"])


if __name__ == "__main__":
    main()
