"""Installs conform from a wheel and from a git URL, and runs it outside the checkout."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _conform import ROOT

CLEAN = {
    key: value for key, value in os.environ.items() if not key.startswith(("CONFORM_", "PYTHON"))
}


def run(folder: Path, *command: object) -> str:
    return subprocess.check_output(
        [str(word) for word in command], cwd=folder, env=CLEAN, text=True
    )


def try_out(folder: Path, requirement: str) -> None:
    folder.mkdir()
    run(folder, sys.executable, "-m", "venv", "env")
    programs = folder / "env/bin"
    run(folder, programs / "pip", "install", "--quiet", requirement)
    # The new environment borrows PyTorch and pytest from this one, but not the checkout.
    (site,) = folder.glob("env/lib/*/site-packages")
    borrowed = (entry for entry in sys.path if entry.endswith("site-packages"))
    (site / "borrowed.pth").write_text("\n".join(borrowed))
    shutil.copytree(ROOT / "examples/custom_op", folder / "example")
    print(requirement)
    print(" ", run(folder, programs / "conform", "--op", "aten::rsub").splitlines()[-1])
    print(
        " ",
        run(
            folder, programs / "conform", "fuzz", "--op", "mm", "--no-torch", "--time", "1s"
        ).splitlines()[-1],
    )
    print(
        " ",
        run(
            folder, programs / "python", "-m", "pytest", "example", "--conform-seed=2"
        ).splitlines()[-1],
    )
    libraries = run(folder, "ldd", site / "torch_conform/bin/conform").splitlines()
    print(
        "  from the system:",
        *(line.split()[0] for line in libraries if "=> /" in line and str(site) not in line),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        start = time.perf_counter()
        run(folder, sys.executable, "-m", "venv", "builder")
        run(folder, "builder/bin/pip", "wheel", "--quiet", "--no-deps", ROOT)
        (wheel,) = folder.glob("*.whl")
        print(
            f"built in {time.perf_counter() - start:.0f} s, {wheel.stat().st_size / 2**20:.1f} MiB"
        )
        try_out(folder / "from-wheel", str(wheel))
        try_out(folder / "from-git", f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    main()
