"""Custom operators with faults that only Dynamo's set-up, or a backward pass, brings out."""

import torch

LIBRARY = torch.library.Library("compiled", "DEF")


def zeros(x, *_):
    return x.new_zeros(x.shape)


def define(name, real, fake, signature="(Tensor x) -> Tensor", tags=()):
    LIBRARY.define(name + signature, tags=tags)
    LIBRARY.impl(name, real, "CPU")
    torch.library.register_fake(f"compiled::{name}", fake, lib=LIBRARY)


def dynamic_size():
    return torch.library.get_ctx().new_dynamic_size()


def tied(x):
    size = dynamic_size()
    return x.new_empty(size), x.new_empty(size)


def wants_a_number(x, n):
    assert isinstance(n, int)
    return zeros(x)


def squared(name, backward):
    define(name, lambda x: (x * x).contiguous(), zeros)
    torch.library.register_autograd(
        f"compiled::{name}",
        backward,
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
        lib=LIBRARY,
    )


def untraceable(ctx, grad):
    grad.data_ptr()
    return 2 * ctx.saved_tensors[0].conj() * grad


define("offset", lambda x: x.new_zeros(4)[1:], zeros)
define("conj", lambda x: zeros(x).conj(), zeros)
define("tied", lambda x: (x[x > 0], x[x <= 0]), tied, "(Tensor x) -> (Tensor, Tensor)")
define("unreturned", zeros, lambda x: (dynamic_size(), zeros(x))[1])
define("pointer", zeros, lambda x: (x.data_ptr(), zeros(x))[1])
define("scalar", zeros, wants_a_number, "(Tensor x, Scalar n) -> Tensor")
define("without_backward", zeros, zeros)
define("tagged", zeros, torch.empty_like, tags=[torch.Tag.needs_contiguous_strides])
squared("squared", untraceable)
squared("squared_ok", lambda ctx, grad: 2 * ctx.saved_tensors[0].conj() * grad)


define("compiles_itself", torch.compile(zeros, fullgraph=True), zeros)
