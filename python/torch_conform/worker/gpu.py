"""What CUDA asks of a worker: every call runs in a fork, and CUDA must first start there."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from unittest import mock

import torch
from torch.utils import _triton


def is_in_sight() -> bool:
    """Then to trace a backward pass starts the driver, and threads without which no fork can run
    one. This way of asking starts nothing."""
    return torch.cuda.device_count() > 0


def was_started_too_early() -> bool:
    """For the supervisor, none of whose forks could then use it."""
    return bool(torch.cuda.is_initialized() or torch.cuda._is_in_bad_fork())


def hide_for_good() -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    torch.cuda.is_available = lambda: False  # a process that has started CUDA reads that no more


@contextlib.contextmanager
def hidden_from_dynamo() -> Iterator[None]:
    """Where that sees a GPU it starts CUDA, even for CPU tensors."""
    with mock.patch.object(torch.cuda, "is_available", lambda: False):
        yield
    _triton.has_triton.cache_clear()


def wait_for_kernels() -> None:
    """Else the error of one would come out of a later call."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()


def is_spoilt() -> bool:
    """After some errors, such as a failed assert in a kernel, every later call fails too."""
    try:
        wait_for_kernels()
    except RuntimeError:
        return True
    return False
