"""Sets assert_conforms beside torch.library.opcheck, which gets one obvious input."""

from __future__ import annotations

import runpy
import time
from collections.abc import Callable
from typing import Any

import torch
import torch_conform
from _conform import DATA
from torch.testing._internal.optests.generate_tests import OpCheckError
from torch_conform.worker.catalog import find_operator


def with_opcheck(name: str) -> None:
    operator = find_operator(name)
    required = [one for one in operator._schema.arguments if not one.has_default_value()]
    torch.library.opcheck(operator, tuple(torch.randn(3, 4) for _ in required))


def with_conform(name: str) -> None:
    """A mistake that shows on another device alone is of low severity."""
    findings = torch_conform.assert_conforms(name).findings
    assert all(one.kind in ("accepts-invalid", "unimplemented") for one in findings)


def fails(check: Callable[[str], Any], name: str) -> bool:
    try:
        check(name)
    except (AssertionError, OpCheckError):
        return True
    return False


def main() -> None:
    planted = runpy.run_path(str(DATA / "planted_ops.py"))  # the operators live while this does
    faulty = list(planted["EXPECTED"])
    twins = [name.replace(".default", "_ok.default") for name in faulty]
    checks: dict[str, Callable[[str], Any]] = {
        "opcheck": with_opcheck,
        "assert_conforms": with_conform,
    }
    for label, check in checks.items():
        start = time.perf_counter()
        missed = [name for name in faulty if not fails(check, name)]
        seconds = time.perf_counter() - start
        print(f"{label}: {len(faulty) - len(missed)} of {len(faulty)} in {seconds:.1f} s")
        print(f"  missed: {missed}", flush=True)
        print(f"  twins accused: {[name for name in twins if fails(check, name)]}")


if __name__ == "__main__":
    main()
