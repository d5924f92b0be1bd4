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


def schema_and_tags(name: str) -> tuple[str, list[str]]:
    base, _, overload = name.partition(".")
    tags = [tag.name for tag in torch._C._get_operation_overload(base, overload)[2]]
    if is_composite(name):
        tags.append("composite")
    if not name.startswith("aten::"):
        tags += custom_tags(name)
    return str(torch._C._get_schema(base, overload)), tags


#: Others may be defined anew, as tests do.
of_pytorchs = functools.cache(schema_and_tags)


def describe(name: str, decomposed: set[str]) -> str:
    is_pytorchs = name.startswith(("aten::", "prims::", "quantized::"))
    schema, tags = of_pytorchs(name) if is_pytorchs else schema_and_tags(name)
    kept = {*tags, *["decomposed"] * (name in decomposed)} - {"pt2_compliant_tag"}
    return f"{schema}\t{' '.join(sorted(kept))}".replace("\n", " ").rstrip()


def listing() -> list[str]:
    """A line for each overload: its schema, a tab and its tags."""
    names = {*torch._C._dispatch_get_all_op_names(), *SCRIPT_OVERLOADS}
    with_schema = {
        f"{schema.name}.{schema.overload_name}".rstrip(".")
        for schema in torch._C._jit_get_all_schemas()
    }
    decomposed = {operator.name() for operator in decomposition_table}
    return [describe(name, decomposed) for name in sorted(names & with_schema)]


if __name__ == "__main__":
    print(f"# The ATen schemas of PyTorch {torch.__version__} (BSD-3-Clause), with their tags.")
    print("# Rebuilt by: python -m torch_conform.worker.catalog")
    print(*(line for line in listing() if line.startswith("aten::")), sep="\n")
