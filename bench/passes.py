"""Are the mistakes of tests/data/planted_passes.py found, and their correct twins left alone?"""

from __future__ import annotations

import argparse
import runpy
import time

from _conform import DATA
from torch_conform import check_pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--no-twins", action="store_true")
    options = parser.parse_args()
    passes = runpy.run_path(str(DATA / "planted_passes.py"))["PASSES"]
    for seed in options.seeds:
        for name, (faulty, twin, ops) in passes.items():
            trials = [("with ops", faulty, ops), ("without", faulty, None), ("twin", twin, ops)]
            for label, transform, given in trials[: 2 if options.no_twins else 3]:
                start = time.perf_counter()
                result = check_pass(transform, given, seed=seed)
                found = [f"{one.kind} in {one.calls} calls" for one in result.findings[:1]]
                changed = f"changed {result.changed} of {result.programs}"
                print(
                    seed,
                    name,
                    label,
                    found,
                    changed,
                    f"{time.perf_counter() - start:.0f} s",
                    flush=True,
                )
                if transform is twin and result.findings:
                    print(result)


if __name__ == "__main__":
    main()
