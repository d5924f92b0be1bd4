"""Tells what a fake kernel has got wrong from what was done to the graph."""

from __future__ import annotations

import contextlib
import functools
import json
import tempfile
import traceback
from pathlib import Path
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._pytree import tree_map, tree_map_only

from ..api import run_check
from ..cases import Case, UnrepresentableError, by_name, case_of
from ..worker.graphs import as_bytes
from ..worker.subjects.torch_fake import TorchFake
from ..worker.subjects.torch_symbolic import TorchSymbolic
from .claims import claim_of, difference
from .symbols import SYMBOLIC, Bindings

MOST_VALUES = 256


def case_of_node(node: torch.fx.Node, call: Any) -> Case | None:
    with contextlib.suppress(UnrepresentableError):
        if isinstance(node.target, OpOverload):
            return case_of(node.target, by_name(node.target, *call), MOST_VALUES)
    return None


def at_hints(value: Any) -> Any:
    """A real value like a fake one."""
    if isinstance(value, SYMBOLIC):
        return value.node.hint
    if not isinstance(value, torch.Tensor):
        return value
    sizes, strides = (list(map(at_hints, one)) for one in (value.shape, value.stride()))
    real = torch.empty_strided(sizes, strides, dtype=value.dtype)
    as_bytes(real).zero_()
    return real


def fake_kernel_at_fault(node: torch.fx.Node, call: Any, bindings: Bindings) -> str | None:
    """The subject that, on the node's real arguments, says what the node's metadata does."""
    sides: list[tuple[str, Any]] = [("torch-fake", TorchFake(x)) for x in ("dynamo", "graph pass")]
    sides += [("torch-symbolic", TorchSymbolic(f"python dispatcher {x}")) for x in ("on", "off")]
    for name, side in sides:
        with contextlib.suppress(Exception):  # its refusal is not what the node says
            fakes = tree_map_only(torch.Tensor, functools.partial(side.hold, ""), call)
            answer = tree_map(at_hints, side(node.target, *fakes))
            if not difference(claim_of(node), answer, dict(bindings)):
                return name
    return None


def is_a_false_refusal(error: Exception) -> bool:
    """Whether a fake kernel has raised this on a call that the real one takes."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        names = frame.f_locals
        if type(names.get("self")).__name__ == "FakeTensorMode" and "func" in names:
            with contextlib.suppress(Exception):
                args, kwargs = tree_map(at_hints, (names["args"], names["kwargs"] or {}))
                names["func"](*args, **kwargs)
                return True
            break
    return False


def reason_known(case: Case, known: object) -> str:
    """Why a known list excuses all that the case shows, or nothing."""
    with tempfile.TemporaryDirectory(prefix="conform-") as scratch:
        path, out = Path(scratch, "case.json"), Path(scratch, "out")
        path.write_text(json.dumps(case))
        result = run_check({"known": [known], "out": [out]}, out, command=["replay", str(path)])
    reasons = [one.reason or "it is listed" for one in result.findings if one.known]
    return reasons[0] if reasons and result.passed else ""
