"""Custom operators whose faults a run could miss in silence, and subjects of a user's own."""

import ctypes
import os
import sys
import time

import torch
import torch_conform

LIBRARY = torch.library.Library("shifty", "DEF")
STATE = []


def zeros(x):
    return x.new_zeros(x.shape)


def define(kernel, fake=zeros):
    LIBRARY.define(f"{kernel.__name__}(Tensor x) -> Tensor")
    LIBRARY.impl(kernel.__name__, kernel, "CPU")
    torch.library.register_fake(f"shifty::{kernel.__name__}", fake, lib=LIBRARY)


def is_spoilt(x):
    """A tensor of rank 3 spoils the process for the calls after it."""
    was_spoilt = bool(STATE)
    if x.dim() == 3:
        STATE.append(True)
    return was_spoilt


@define
def dies_later(x):
    return ctypes.string_at(0) if is_spoilt(x) else zeros(x)


@define
def errs_later(x):
    return x.new_zeros(7, 7) if is_spoilt(x) else zeros(x)


@define
def refuses_later(x):
    if is_spoilt(x):
        raise RuntimeError("the context is lost")
    return zeros(x)


@define
def harms_the_next(x):
    STATE.append(True)
    return x.new_zeros(7, 7)


@define
def is_harmed(x):
    return ctypes.string_at(0) if STATE else zeros(x)


@define
def dies_by_chance(x):
    """On every 23rd call of a run, whichever process makes it."""
    with open("calls", "ab") as calls:
        calls.write(b".")
        count = calls.tell()
    return ctypes.string_at(0) if count % 23 == 0 else zeros(x)


@define
def exits(x):
    os._exit(0)


@define
def prints_without_end(x):
    print("x" * (12 << 20), file=sys.stderr)
    return zeros(x)


@define
def errs_when_large(x):
    return x.new_zeros(1) if x.numel() in (7919, 2**25) else zeros(x)


@define
def sleeps(x):
    time.sleep(3600)


def dies_on_cuda(x):
    return zeros(x)


define(dies_on_cuda, lambda x: ctypes.string_at(0) if x.is_cuda else zeros(x))


@torch_conform.subject("toy", has_strides=False)
def run(op, args, kwargs):
    if args[0].dtype == torch.int8:
        raise NotImplementedError("no int8")
    result = op(*args, **kwargs)
    return result.float() if result.dtype == torch.float16 and result.dim() > 1 else result


@torch_conform.subject("all-zeros")
def all_zeros(op, args, kwargs):
    return op(*args, **kwargs).zero_()


@torch_conform.subject("eight-ulps")
def eight_ulps(op, args, kwargs):
    result = op(*args, **kwargs)
    result.view(torch.int32 if result.itemsize == 4 else torch.int16).add_(8)
    return result


@torch_conform.subject("one-ulp")
def one_ulp(op, args, kwargs):
    result = op(*args, **kwargs)
    result.view(torch.int32 if result.itemsize == 4 else torch.int16).add_(1)
    return result
