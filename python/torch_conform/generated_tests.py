"""A pytest test for each operator of a namespace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pytest
import torch

from .api import assert_conforms
from .results import ConformError


def tests_for(
    namespace: str,
    examples: Mapping[str, Iterable[object]] | None = None,
    skip: Mapping[str, str] | None = None,
    **options: Any,
) -> Callable[[str], None]:
    """Assign it to a name that starts with `test_`. `examples` and `skip`, with its reasons, go by
    the operators' names in the namespace. The rest is as for `assert_conforms`."""
    prefix = namespace.removesuffix("*").removesuffix("::") + "::"
    every = torch._C._dispatch_get_all_op_names()
    names = sorted({x[len(prefix) :].partition(".")[0] for x in every if x.startswith(prefix)})
    given, skipped = examples or {}, skip or {}
    if not names:
        raise ValueError(f"there is no operator in {prefix}: import what registers them first")
    if unknown := sorted({*given, *skipped} - {*names}):
        raise ValueError(f"there is no operator {prefix}{unknown[0]}")

    @pytest.mark.parametrize("name", names)
    def test_conforms(name: str) -> None:
        __tracebackhide__ = True
        if name in skipped:
            pytest.skip(skipped[name])
        try:
            assert_conforms(prefix + name, given.get(name), **options)
        except ConformError as error:
            raise ConformError(f"{error}\nGive it `examples`, or name it in `skip`.") from None

    return test_conforms


# Its name starts with "test", and it is none.
tests_for.__test__ = False  # type: ignore[attr-defined]
