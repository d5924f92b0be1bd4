import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/conform"
DATA = ROOT / "tests/data"
PYTHON = os.environ.get("CONFORM_PYTHON", sys.executable)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def findings(self, **wanted):
        every = self.summary["findings"]
        return [one for one in every if all(one[key] == value for key, value in wanted.items())]

    def case(self, finding):
        return json.loads((self.out / finding["case"]).read_text())

    def repro(self, finding, python=PYTHON):
        return subprocess.run([python, self.out / finding["repro"]], capture_output=True, text=True)


@pytest.fixture(scope="session")
def conform(tmp_path_factory):
    """Runs the program in a folder of its own, where its results go too."""

    def run(*arguments, **environment):
        folder = tmp_path_factory.mktemp("run")
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"CONFORM_PYTHON": PYTHON} | environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        return Run(done.returncode, done.stdout, done.stderr, folder / "conform-out")

    return run
