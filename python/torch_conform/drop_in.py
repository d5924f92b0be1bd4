"""`torch.library.opcheck`, followed by conform's own checks."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from .api import check, require_checked
from .examples import Example, Operator, pattern_of
from .results import ConformError, Finding

FAKE = ("torch-fake", "torch-symbolic")
#: For each of the original's tests: our subjects, and what a finding's message must hold.
COUNTERPARTS = {
    "test_schema": (FAKE[:1], "the schema does not declare"),
    "test_autograd_registration": (("torch-aot",), "autograd"),
    "test_faketensor": (FAKE, ""),
    "test_aot_dispatch_static": (("torch-aot",), ""),
    "test_aot_dispatch_dynamic": (("torch-aot",), ""),
}


def check_as(tests: Sequence[str] | None, op: Operator, example: Example) -> None:
    """With no tests named, on the default pairs."""
    __tracebackhide__ = True
    counterparts = [COUNTERPARTS[test] for test in tests or () if test in COUNTERPARTS]

    def counts(finding: Finding) -> bool:
        is_asked_for = tests is None or any(
            finding.subject in subjects and words in finding.message
            for subjects, words in counterparts
        )
        return is_asked_for and not finding.known and finding.severity != "low"

    subjects = sorted({subject for subjects, _ in counterparts for subject in subjects})
    if tests is not None and not subjects:
        return
    result = check(op, [example], subjects=subjects)
    if not result.passed and any(map(counts, result.findings)):
        raise AssertionError(f"{pattern_of(op)} does not conform\n\n{result.report}")
    require_checked(result)


def opcheck(
    op: Operator,
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any] | None = None,
    *,
    raise_exception: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """`torch.library.opcheck`, and then the same tests on calls generated around that one."""
    __tracebackhide__ = True
    original: Any = torch.library.opcheck
    results: dict[str, Any] = original(op, args, kwargs, raise_exception=raise_exception, **options)
    try:
        check_as(
            list(results) if "test_utils" in options else None, op, Example(args, kwargs or {})
        )
    except AssertionError as error:
        if raise_exception:
            raise
        return results | {"test_conform": error}
    except (ConformError, ValueError) as error:
        warnings.warn(f"conform cannot check {pattern_of(op)}: {error}", stacklevel=2)
        return results | {"test_conform": f"SKIPPED: {error}"}
    return results | {"test_conform": "SUCCESS"}
