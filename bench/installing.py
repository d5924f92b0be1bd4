"""Installs conform from a wheel and from a git URL, and runs it outside the checkout."""

from __future__ import annotations

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _conform import ROOT

CLEAN = {
    key: value for key, value in os.environ.items() if not key.startswith(("CONFORM_", "PYTHON"))
}


SITE_PACKAGES = (
    "import sys; print(*(x for x in sys.path if x.endswith('site-packages')), sep='\\n')"
)


def run(folder: Path, *command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, cwd=folder, env=CLEAN | environment, text=True)


def try_out(folder: Path, python: str, requirement: object, is_bare: bool) -> None:
    """A bare environment finds no program but its own, and so no compiler."""
    folder.mkdir()
    run(folder, python, "-m", "venv", "env")
    programs = folder / "env/bin"
    path = {"PATH": str(programs)} if is_bare else {}
    run(folder, programs / "pip", "install", "--quiet", requirement, "pytest", **path)
    # The new environment borrows PyTorch from that interpreter, but not the checkout.
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(run(folder, python, "-c", SITE_PACKAGES))
    shutil.copytree(ROOT / "examples/custom_op", folder / "example")
    print(requirement, "for", python)
    for command in (
        "conform --op aten::rsub",
        "conform fuzz --op mm --no-torch --time 1s",
        "pytest example --conform-seed=2",
    ):
        program, *words = command.split()
        print(f"  {command}:", run(folder, programs / program, *words, **path).splitlines()[-1])
    libraries = run(folder, "ldd", site / "torch_conform/bin/conform").splitlines()
    print(
        "  from the system:",
        *(x.split()[0] for x in libraries if "=> /" in x and str(site) not in x),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", nargs="+", default=[sys.executable], help="each with a PyTorch")
    parser.add_argument("--only", choices=["wheel", "git"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # Given a commit, pip builds it only once.
        url = f"git+{ROOT.as_uri()}@{run(ROOT, 'git', 'rev-parse', 'HEAD').strip()}"
        requirements: list[object] = [] if options.only == "wheel" else [url]
        if options.only != "git":
            run(ROOT, ROOT / "dev", "wheel")
            requirements += ROOT.glob("dist/*manylinux*.whl")
        for number, (python, one) in enumerate(itertools.product(options.python, requirements)):
            try_out(Path(scratch, str(number)), python, one, is_bare=isinstance(one, Path))


if __name__ == "__main__":
    main()
