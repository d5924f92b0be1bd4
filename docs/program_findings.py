"""Faults of torch.compile that take several calls (docs/findings.md), with none of conform's code.

python docs/program_findings.py [NAME...]

Exits with 1 while one of them lives. Each runs in a fork, so that none affects the next.
"""

import multiprocessing
import sys
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

#: By name: the program, and its inputs.
PROGRAMS: dict[str, tuple[Callable[..., Any], list[torch.Tensor]]] = {
    "cast_of_arange_is_dropped": (lambda: torch.arange(3).bool() / 1, []),
    "amax_beyond_arange": (lambda: torch.arange(190, dtype=torch.uint8).amax(), []),
    "gradient_of_padded_windows": (
        lambda x: F.pad(x, (1, 1)).unfold(0, 2, 1),
        [torch.ones(1, requires_grad=True)],
    ),
    "nan_gradient_of_amax": (
        lambda x: F.gelu(x).amax(),
        [torch.linspace(0.5, 1.15, 10, dtype=torch.float16, requires_grad=True)],
    ),
    "clone_becomes_its_input": (lambda x: x.clone().add_(0), [torch.ones(2)]),
    "softmax_of_a_0d_quotient": (
        lambda x, y: (x / y).softmax(-1),
        [torch.tensor(1.0), torch.tensor(2.0)],
    ),
    "variance_of_mixed_floats": (
        lambda x, y: (x + y).var(),
        [torch.rand(16, dtype=torch.float64), torch.ones(1, dtype=torch.float16)],
    ),
}


def outcome(program: Callable[..., Any], inputs: list[torch.Tensor]) -> dict[str, Any]:
    inputs = [x.detach().clone().requires_grad_(x.requires_grad) for x in inputs]
    result = program(*inputs)
    if result.requires_grad:
        result.backward(torch.arange(1.0, result.numel() + 1).view_as(result).to(result.dtype))
    return {
        "result": result,
        "gradients": [x.grad for x in inputs],
        "shares storage": [x.data_ptr() == result.data_ptr() for x in inputs],
    }


def compare(name: str) -> None:
    program, inputs = PROGRAMS[name]
    expected = outcome(program, inputs)
    try:
        torch.testing.assert_close(outcome(torch.compile(program), inputs), expected)
    except Exception as error:
        sys.exit(f"  {' '.join(str(error).split())[:200]}")


def lives(name: str) -> bool:
    child = multiprocessing.get_context("fork").Process(target=compare, args=[name])
    child.start()
    child.join()
    print(f"{name}: {'lives' if child.exitcode else 'is gone'}", flush=True)
    return bool(child.exitcode)


if __name__ == "__main__":
    sys.exit(any(list(map(lives, sys.argv[1:] or PROGRAMS))))
