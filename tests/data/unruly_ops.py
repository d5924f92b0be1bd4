"""Custom operators that misbehave, or that are hard to call."""

import ctypes
import os
import signal
import time

import torch


def define(function, fake=lambda x, *_: torch.empty_like(x)):
    name = f"unruly::{function.__name__}"
    torch.library.custom_op(name, function, mutates_args=()).register_fake(fake)


@define
def crashes(x: torch.Tensor) -> torch.Tensor:
    if x.numel() >= 3:
        ctypes.string_at(0)
    return torch.zeros_like(x)


@define
def hangs(x: torch.Tensor) -> torch.Tensor:
    if x.dim() == 2:
        time.sleep(600)
    return torch.zeros_like(x)


@define
def prints_and_forks(x: torch.Tensor) -> torch.Tensor:
    print('{"status": "rejected"}', flush=True)
    if x.dim() == 0:
        os.fork()
    return torch.zeros_like(x)


@define
def eats_memory(x: torch.Tensor) -> torch.Tensor:
    if x.dim() == 2:
        torch.ones(1 << 30)
    return torch.zeros_like(x)


@define
def kills_the_worker_once(x: torch.Tensor) -> torch.Tensor:
    if not os.path.exists("killed"):
        os.mkdir("killed")
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(600)
    return torch.zeros_like(x)


@define
def returns_its_input(x: torch.Tensor) -> torch.Tensor:
    return x


@define
def wants_a_word(x: torch.Tensor, how: str) -> torch.Tensor:
    if how not in ("sideways", "askew"):
        raise ValueError("how must be 'sideways' or 'askew'")
    if x.dim() != 3 or x.shape[-1] != 24:
        raise ValueError("x must have 3 dimensions, the last of size 24")
    return torch.zeros_like(x)


@define
def wants_a_secret(x: torch.Tensor, key: int) -> torch.Tensor:
    if divmod(key, 1000) != (271, 828):
        raise ValueError("wrong key")
    return torch.zeros_like(x)


def pads(x: torch.Tensor, length: int) -> torch.Tensor:
    return x.new_zeros(length)


define(pads, lambda x, length: x.new_empty(int(length)))


def positives(x: torch.Tensor) -> torch.Tensor:
    return x[x > 0]


define(positives, lambda x: x.new_empty(torch.library.get_ctx().new_dynamic_size(max=3)))


def fake_crashes(x: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(x)


define(fake_crashes, lambda x: ctypes.string_at(0) if x.dim() == 5 else torch.empty_like(x))


def fake_forks(x: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(x)


define(fake_forks, lambda x: (x.dim() == 0 and os.fork(), torch.empty_like(x))[1])
