"""Sets assert_conforms beside torch.library.opcheck, which gets one obvious input."""

from __future__ import annotations

import runpy
import time

import torch
import torch_conform
from _conform import DATA
from torch.testing._internal.optests.generate_tests import OpCheckError
from torch_conform.worker.catalog import find_operator


def opcheck_finds(name: str, kind: str | None) -> bool:
    operator = find_operator(name)
    required = [one for one in operator._schema.arguments if not one.has_default_value()]
    try:
        torch.library.opcheck(operator, tuple(torch.randn(3, 4) for _ in required))
    except OpCheckError:
        return True
    return False


def conform_finds(name: str, kind: str | None) -> bool:
    """A mistake of that kind at any severity, or for a twin one that fails `assert_conforms`."""
    result = torch_conform.check(name)
    return any(one.kind == kind for one in result.findings) if kind else not result.passed


def main() -> None:
    planted = runpy.run_path(str(DATA / "planted_ops.py"))  # the operators live while this does
    faulty: dict[str, str] = planted["EXPECTED"]
    twins = [name.replace(".default", "_ok.default") for name in faulty]
    for label, finds in (("opcheck", opcheck_finds), ("conform", conform_finds)):
        start = time.perf_counter()
        missed = [name for name, kind in faulty.items() if not finds(name, kind)]
        seconds = time.perf_counter() - start
        print(f"{label}: {len(faulty) - len(missed)} of {len(faulty)} in {seconds:.1f} s")
        print(f"  missed: {missed}", flush=True)
        print(f"  twins accused: {[name for name in twins if finds(name, None)]}")


if __name__ == "__main__":
    main()
