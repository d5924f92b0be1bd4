"""Sets conform's programs beside NNSmith's under Inductor, with one core and the same time each."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from _conform import ROOT, conform

HERE = Path(__file__).parent
LIBRARY = ROOT / ".env/nnsmith"
PACKAGES = ["nnsmith==0.1.0", "z3-solver", "multipledispatch", "appdirs", "omegaconf>=2.4.0.dev3"]
OPERATORS = ["add.Tensor", "mm.default", "sum.dim_IntList"]


def figures(log: Path) -> str:
    lines = [line.split() for line in set(log.read_text().splitlines())]
    calls = [int(line[1]) for line in lines if line[0] == "calls"]
    return f"{sum(calls)} calls in {len(calls)} programs, {len(lines) - len(calls)} branches"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    if not (LIBRARY / "omegaconf").exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", f"--target={LIBRARY}"]
        subprocess.run([*pip, *PACKAGES], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        environment = os.environ | {
            "BRANCH_LOG": str(theirs),
            "PYTHONPATH": os.pathsep.join([str(LIBRARY), str(ROOT / "python")]),
            "TORCHINDUCTOR_CACHE_DIR": scratch,
            "XDG_CACHE_HOME": str(LIBRARY / "cache"),
        }
        command = [sys.executable, str(HERE / "_with_nnsmith.py"), str(seconds)]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL):
            os.environ["BRANCH_LOG"] = str(ours)
            flags = (
                "--calls",
                5,
                "--subject",
                "torch-inductor",
                "--jobs",
                1,
                "--time",
                f"{seconds}s",
            )
            ops = conform("--op", *OPERATORS, *flags, "--import", HERE / "_inductor_branches.py")[
                "ops"
            ]
        valid, cases = (sum(one[key] for one in ops) for key in ("valid", "cases"))
        print(f"conform: {figures(ours)}; {valid} of {cases} cases are valid")
        print(f"NNSmith: {figures(theirs)}")


if __name__ == "__main__":
    main()
