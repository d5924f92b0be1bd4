"""What CUDA asks of a worker: every call runs in a fork, and CUDA must first start there."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from unittest import mock

import torch
from torch.utils import _triton


def is_in_sight() -> bool:
    """This way of asking starts nothing."""
    return torch.cuda.device_count() > 0


def was_started_too_early() -> bool:
    """For the supervisor, none of whose forks could then use it."""
    return bool(torch.cuda.is_initialized() or torch.cuda._is_in_bad_fork())


def hide_for_good() -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    torch.cuda.is_available = lambda: False  # a process that has started CUDA reads that no more


def would_start_threads() -> bool:
    """Whether a backward pass would, even one that is only traced. No fork could then run one."""
    return is_in_sight() or was_started_too_early()


@contextlib.contextmanager
def before_a_fork() -> Iterator[None]:
    """Where Dynamo sees a GPU it starts CUDA, even for CPU tensors. Where fake tensors see none,
    they ask the driver, and then register a pretended one, for which autograd starts a thread."""
    with (
        mock.patch.object(torch.cuda, "is_available", lambda: False)
        if is_in_sight()
        else contextlib.nullcontext(),
        mock.patch.object(torch._C, "_ensureCUDADeviceGuardSet", lambda: None, create=True),
    ):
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
