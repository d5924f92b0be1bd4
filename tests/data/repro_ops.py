"""Operators for the findings that planted_ops.py has none for. `NAME_ok` is the fixed `NAME`."""

import hashlib
import os
import signal
import time

import torch
from torch._decomp import decomposition_table

LIBRARY = torch.library.Library("repro", "DEF")
HOSTILE = '<script>alert(\'x\')</script> ``` """ ]]> &amp; $op \x1b[2J\x07\\\nraise SystemExit(7)'
UNARY = "(Tensor x) -> Tensor"


def define(name, signature, real, fake):
    LIBRARY.define(name + signature)
    LIBRARY.impl(name, real, "CPU")
    torch.library.register_fake(f"repro::{name}", fake, lib=LIBRARY)


def wrong_fake(name, real, wrong, right=None, signature=UNARY):
    define(name, signature, real, wrong)
    define(f"{name}_ok", signature, real, right or real)


def wrong_real(name, wrong):
    define(name, UNARY, wrong, copy)
    define(f"{name}_ok", UNARY, copy, copy)


def copy(x):
    return x.clone()


def raises(message):
    def kernel(x):
        raise RuntimeError(message)

    return kernel


def open_size(**bounds):
    return torch.library.get_ctx().new_dynamic_size(**bounds)


def fingerprint(x):
    """Refuses every tensor, with a message that tells its layout and every byte of its storage."""
    digest = hashlib.sha1(bytes(x.untyped_storage().tolist())).hexdigest()
    raise RuntimeError(f"<{x.dtype} {list(x.shape)} {x.stride()} {x.storage_offset()} {digest}>")


def positives(x):
    return x[x > 0]


def padded(x, n):
    return x.new_zeros(n)


wrong_fake("hostile", copy, raises(HOSTILE))
wrong_fake("lenient", raises("never valid"), copy)
wrong_fake("no_kernel", raises("\"no_kernel\" not implemented for 'Float'"), copy)
wrong_fake("static", positives, copy, lambda x: x.new_empty(open_size()))
wrong_fake(
    "narrow_range",
    positives,
    lambda x: x.new_empty(open_size(max=2)),
    lambda x: x.new_empty(open_size()),
)
wrong_fake(
    "open_strides",
    lambda x: torch.stack([positives(x)] * 2),
    lambda x: x.new_empty(open_size(), 2).t(),
    lambda x: x.new_empty(2, open_size()),
)
wrong_fake("absent", copy, lambda x: None, signature="(Tensor x) -> Tensor?")
wrong_fake("count", lambda x: [-x, -x], lambda x: [-x], signature="(Tensor x) -> Tensor[]")
wrong_fake("number", lambda x: x.numel(), lambda x: x.dim(), signature="(Tensor x) -> SymInt")
wrong_fake("offset", lambda x: x[1:], lambda x: x[:-1], signature="(Tensor(a) x) -> Tensor(a)")
wrong_fake("view", lambda x: x[:], copy, signature="(Tensor(a) x) -> Tensor(a)")
wrong_fake(
    "resizes",
    lambda x, out: (out.resize_(x.shape), None)[1],
    lambda x, out: None,
    signature="(Tensor x, Tensor(a!) out) -> ()",
)
wrong_fake(
    "pins_argument",
    padded,
    lambda x, n: padded(x, int(n)),
    signature="(Tensor x, SymInt n) -> Tensor",
)
wrong_real("dies", lambda x: os.kill(os.getpid(), signal.SIGSEGV))
wrong_real("hangs", lambda x: time.sleep(3600))

define("writes", UNARY, lambda x: x.add_(1).clone(), copy)
define("writes_ok", "(Tensor(a!) x) -> Tensor", lambda x: x.add_(1).clone(), copy)
define("aliases", UNARY, lambda x: x[:], lambda x: x[:])
define("aliases_ok", "(Tensor(a) x) -> Tensor(a)", lambda x: x[:], lambda x: x[:])

for name, kernel in (("returns_input", lambda x: x), ("returns_input_ok", copy)):
    made = torch.library.custom_op(f"repro::{name}", kernel, mutates_args=(), schema=UNARY)
    made.register_fake(copy)

for name, decomposition in (("halves", lambda x: x // 2), ("halves_ok", lambda x: x * 0.5)):
    define(name, UNARY, lambda x: x / 2, copy)
    decomposition_table[getattr(torch.ops.repro, name).default] = decomposition
