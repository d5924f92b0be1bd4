"""The values of a graph's placeholders, at the given sizes and at others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind

from .claims import claim_of, difference
from .symbols import SYMBOLIC, Bindings, evaluate


def placeholders(module: torch.fx.GraphModule) -> list[torch.fx.Node]:
    return [node for node in module.graph.nodes if node.op == "placeholder"]


def flat_inputs(
    graph: torch.fx.GraphModule | ExportedProgram, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[Any]:
    if isinstance(graph, ExportedProgram):
        given = iter(graph.call_spec.in_spec.flatten_up_to((tuple(args), dict(kwargs))))
        state: dict[Any, Any] = {**graph.state_dict, **graph.constants}
        specs = graph.graph_signature.input_specs
        return [
            next(given) if one.kind == InputKind.USER_INPUT else state.get(one.target)
            for one in specs
        ]
    nodes = placeholders(graph)
    values = list(graph.graph.process_inputs(*args))
    # Dynamo puts each size before the tensor that has it, and users need not pass those.
    is_size = [isinstance(claim_of(node), SYMBOLIC) for node in nodes]
    if len(values) + len(kwargs) == is_size.count(False) < len(nodes):
        given = iter(values)
        values = [
            None if size else next(given) for size in is_size[: len(values) + is_size.count(True)]
        ]
    for node in nodes[len(values) :]:
        if node.target not in kwargs and not node.args:
            raise ValueError(f"no value was given for the graph's input {node.name}")
        values.append(kwargs[str(node.target)] if node.target in kwargs else node.args[0])
    if len(values) > len(nodes):
        raise ValueError(f"the graph has {len(nodes)} inputs, and {len(values)} were given")
    return values


def bind(nodes: list[torch.fx.Node], values: list[Any]) -> Bindings:
    """Raises ValueError if the graph was not traced for such inputs."""
    bindings: Bindings = {}
    for node, value in zip(nodes, values, strict=True):
        claim = claim_of(node)
        found = None if claim is None or value is None else difference(claim, value, bindings)
        if found and found[0] != "stride":
            raise ValueError(f"the input {node.name} does not fit the graph, which says {found[1]}")
    return bindings


def value_at(claim: Any, value: Any, bindings: Bindings) -> Any:
    """A copy that has the sizes and strides of the metadata. Its values repeat as need be."""
    if isinstance(claim, SYMBOLIC):
        number = evaluate(claim, bindings)
        return number if isinstance(number, int | float) else value
    if not isinstance(value, torch.Tensor):
        return value
    if not isinstance(claim, torch.Tensor) or value.layout != torch.strided or value.is_nested:
        return value.detach().clone()
    for dim, size in enumerate(evaluate(size, bindings) for size in claim.shape):
        if isinstance(size, int) and size != value.size(dim) > 0:
            value = value.index_select(
                dim, torch.arange(size, device=value.device) % value.size(dim)
            )
    strides = [evaluate(stride, bindings) for stride in claim.stride()]
    if not all(isinstance(stride, int) for stride in strides):
        return value.detach().clone()
    copy = value.new_empty_strided(value.shape, strides)
    # An expanded tensor can be written only through its first elements.
    distinct = tuple(slice(1 if stride == 0 else None) for stride in strides)
    copy[distinct] = value.detach()[distinct]
    return copy
