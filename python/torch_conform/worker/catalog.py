"""The operators of this PyTorch. As a script, it prints corpus/operators/aten.txt."""

from __future__ import annotations

import functools
import re

import torch
from torch._decomp import decomposition_table
from torch._ops import OpOverload

# TorchScript's own overloads: the dispatcher does not list them, yet graphs call them.
SCRIPT_OVERLOADS = ("aten::to.prim_Device", "aten::to.prim_dtype", "aten::to.prim_other")


@functools.cache
def find_operator(name: str) -> OpOverload:
    namespace, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    packet = getattr(getattr(torch.ops, namespace), base)
    operator: OpOverload = getattr(packet, overload or "default")
    return operator


def is_composite(name: str) -> bool:
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    return name in SCRIPT_OVERLOADS or has_kernel(name, "CompositeImplicitAutograd")


def is_native(name: str) -> bool:
    """Whether the kernel that runs on the CPU was registered from C++."""
    dump = torch._C._dispatch_dump(name)
    place = re.search(r"^(?:CPU|Composite\S+): .*?registered at (.+?):\d", dump, re.MULTILINE)
    return bool(place and place[1].endswith((".cpp", ".cc", ".cu", ".h")))


def custom_tags(name: str) -> list[str]:
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    keys = ("Autograd", "AutogradCPU", "CompositeImplicitAutograd")
    has_autograd = any(has_kernel(name, key) for key in keys)
    return ["native"] * is_native(name) + ["without_autograd"] * (not has_autograd)


def describe(name: str, is_decomposed: bool) -> str:
    """Empty for a name that has kernels and no schema."""
    base, _, overload = name.partition(".")
    try:
        schema = torch._C._get_schema(base, overload)
    except RuntimeError:
        return ""
    tags = [tag.name for tag in torch._C._get_operation_overload(base, overload)[2]]
    tags += ["composite"] * is_composite(name) + ["decomposed"] * is_decomposed
    if not name.startswith("aten::"):
        tags += custom_tags(name)
    kept = set(tags) - {"pt2_compliant_tag"}
    return f"{schema}\t{' '.join(sorted(kept))}".replace("\n", " ").rstrip()


#: Others may be defined anew, as tests do.
describe_pytorchs = functools.cache(describe)
PYTORCHS = ("aten::", "prims::", "quantized::")


def listing() -> list[str]:
    """A line for each overload: its schema, a tab and its tags."""
    decomposed = {operator.name() for operator in decomposition_table}
    lines = (
        (describe_pytorchs if name.startswith(PYTORCHS) else describe)(name, name in decomposed)
        for name in sorted({*torch._C._dispatch_get_all_op_names(), *SCRIPT_OVERLOADS})
    )
    return list(filter(None, lines))


if __name__ == "__main__":
    print(f"# The ATen schemas of PyTorch {torch.__version__} (BSD-3-Clause), with their tags.")
    print("# Rebuilt by: python -m torch_conform.worker.catalog")
    print(*(line for line in listing() if line.startswith("aten::")), sep="\n")
