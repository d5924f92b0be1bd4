"""Subjects as a runtime's author would write them, most with a mistake."""

import os
import time

import torch
import torch_conform

aten = torch.ops.aten


@torch_conform.subject("widens", has_strides=False)
def widens(op, args, kwargs):
    result = op(*args, **kwargs)
    return result.float() if op is aten.abs.default and result.dtype == torch.float16 else result


@torch_conform.subject("unruly", has_strides=False)
def unruly(op, args, kwargs):
    if op is aten.neg.default:
        os.abort()
    if op is aten.abs.default:
        time.sleep(1000)
    return op(*args, **kwargs).numpy() if op is aten.sin.default else "done"


@torch_conform.subject("traced")
class Traced(torch_conform.Runtime):
    """Its graphs add in the place of subtracting, on int16 alone."""

    def build(self, module, inputs):
        graph = torch.fx.experimental.proxy_tensor.make_fx(module)(*inputs)
        with open(os.environ.get("BUILD_LOG", os.devnull), "a") as log:
            print(len(graph.graph.find_nodes(op="call_function", target=aten.sub.Tensor)), file=log)
        for node in graph.graph.find_nodes(op="call_function", target=aten.sub.Tensor):
            if node.meta["val"].dtype == torch.int16:
                node.target = aten.add.Tensor
        graph.recompile()
        return graph


@torch_conform.subject("sloppy", has_strides=False)
def sloppy(op, args, kwargs):
    """It sums in the input's dtype, subtracts squares, and is otherwise careless."""
    result = op(*args, **kwargs)
    if op is aten.grid_sampler_2d.default and args[0].dtype != args[1].dtype:
        raise TypeError("the dtypes differ")
    if op is aten.grid_sampler_2d.default and not len(args[0]):
        raise ValueError("there is no batch")
    if op is aten.sigmoid.default:
        return 1 / (1 + (-args[0]).exp())
    if op is aten.tanh.default:
        return result * (1 + 2**-8)
    if op is aten.pow.Scalar:
        return result + 1
    if op is aten.mm.default:
        return sum(map(torch.outer, args[0].T, args[1]), torch.zeros_like(result))
    if op is aten.avg_pool1d.default:
        (size,) = args[1]
        return sum(args[0].unfold(-1, size, size).unbind(-1)) / size
    if op is aten.var.correction:
        return args[0].square().mean() - args[0].mean().square()
    if op is aten.sum.default and result.dtype == args[0].dtype:
        return sum(args[0].flatten(), torch.zeros_like(result))
    if op is aten.cos.default and result.dtype == torch.float16:
        return torch.where(result.abs() > 0.5, result * (1 + 2**-9), result)
    return result


def changing(changed, change):
    """A subject in which that operator's result is `change(result, its first argument)`."""

    class Changing(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **(kwargs or {}))
            return change(result, args[0]) if op is changed else result

    def run(op, args, kwargs):
        with Changing():
            return op(*args, **kwargs)

    return run


for name, changed, change in [
    # Only through a view, which no single call has.
    ("loses-writes", aten.neg_.default, lambda y, x: y.neg_() if x._is_view() else y),
    ("widens-within", aten.abs.default, lambda y, x: y.float()),
    ("rounds-down", aten.mul.Tensor, lambda y, x: y.nextafter(torch.zeros_like(y))),
    ("keeps-digits", aten._to_copy.default, lambda y, x: x.clone()),
    ("is-far-off", aten.mul.Tensor, lambda y, x: y + 0.2),
]:
    torch_conform.subject(name)(changing(changed, change))


@torch_conform.subject("misreads-constants")
def misreads_constants(op, args, kwargs):
    """Its `gather` is wrong where the program has made the index itself."""
    constants = []

    class Misreading(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **(kwargs or {}))
            if op in (aten.full.default, aten.arange.default):
                constants.append(result)
            is_misread = op is aten.gather.default and any(args[2] is one for one in constants)
            return result[None] if is_misread else result

    with Misreading():
        return op(*args, **kwargs)
