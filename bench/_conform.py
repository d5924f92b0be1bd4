"""Runs the program for the benchmarks."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests/data"


def conform(*arguments: object, out: Path | None = None) -> dict[str, Any]:
    """The run's summary.json."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = out or Path(scratch)
        command = [ROOT / "build/bin/conform", *arguments, "--out", folder]
        done = subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL)
        if done.returncode > 1:
            raise SystemExit(done.returncode)
        summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
        return summary


def op_flags(ops: list[str]) -> list[str]:
    return [word for op in ops for word in ("--op", op)]
