"""Finds the conform program. The wheel's `conform` command starts it from here."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).parent


def find_program() -> str:
    """That of the wheel, else that of the checkout which this file is in, else the PATH's."""
    for path in (PACKAGE / "bin/conform", PACKAGE.parents[1] / "build/bin/conform"):
        if path.is_file():
            return str(path)
    if found := shutil.which("conform"):
        return found
    raise FileNotFoundError("the conform program is missing: `pip install` a checkout or a wheel")


def main() -> NoReturn:
    os.environ.setdefault("CONFORM_PYTHON", sys.executable)
    is_on_path = shutil.which("conform") == sys.argv[0]
    os.execv(find_program(), ["conform" if is_on_path else sys.argv[0], *sys.argv[1:]])
