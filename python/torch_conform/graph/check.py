"""Runs a graph node by node, at several sizes."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.fx import GraphModule, Node

from .claims import Difference, claim_of, difference, holds_tensor
from .inputs import bind, flat_inputs, placeholders, value_at
from .symbols import SYMBOLIC, Bindings, other_bindings


@dataclass(frozen=True)
class GraphFinding:
    node: str
    op: str
    kind: str
    severity: str
    message: str


@dataclass
class GraphResult:
    #: In the order of the graph. Nodes that are wrong because an input of theirs is are left out.
    findings: list[GraphFinding] = field(default_factory=list)
    #: The values of the symbols in each run that was made.
    sizes: list[dict[str, Any]] = field(default_factory=list)
    #: What could not be checked.
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.findings

    def __str__(self) -> str:
        lines = [f"{one.kind}: {one.message}" for one in self.findings]
        return "\n".join([*(lines or ["the metadata of every node holds"]), *self.notes])


def is_reshaped_in_place(node: Node) -> bool:
    """Its metadata may be the very tensor that a later node went on to change."""
    for user in node.users:
        name = getattr(user.target, "_opname", user.target)
        packet = getattr(torch.ops.aten, name, None) if isinstance(name, str) else None
        tags = [getattr(packet, one).tags for one in packet.overloads()] if packet else []
        if user.args[:1] == (node,) and any(torch.Tag.inplace_view in of_one for of_one in tags):
            return True
    return False


class Run(torch.fx.Interpreter):
    def __init__(self, module: GraphModule, bindings: Bindings) -> None:
        super().__init__(module)
        self.bindings = dict(bindings)
        self.differences: dict[Node, Difference] = {}
        self.failure: tuple[Node, Exception] | None = None

    def run_node(self, n: Node) -> Any:
        try:
            real = super().run_node(n)
        except Exception as error:
            self.failure = n, error
            raise
        claim = claim_of(n)
        if claim is None:
            if n.op not in ("output", "get_attr") and holds_tensor(real):
                self.differences[n] = "missing", ""
        elif n.op != "output" and (found := difference(claim, real, self.bindings)):
            if not is_reshaped_in_place(n):
                self.differences[n] = found
        return real

    def run_on(self, values: list[Any]) -> None:
        """The module's buffers and the random generator are left as they were."""
        pairs = zip(placeholders(self.module), values, strict=True)  # type: ignore[arg-type]
        buffers = [(buffer, buffer.clone()) for buffer in self.module.buffers()]
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            inputs = [value_at(claim_of(node), value, self.bindings) for node, value in pairs]
            try:
                self.run(*inputs, enable_io_processing=False)
            except Exception:
                if self.failure is None:
                    raise
            finally:
                for buffer, before in buffers:
                    buffer.copy_(before)

    def error(self) -> str:
        assert self.failure
        return f"{type(self.failure[1]).__name__}: {str(self.failure[1]).partition(chr(10))[0]}"

    def causes(self) -> dict[Node, Difference]:
        """Less the nodes that only hand on what is wrong with an input."""
        wrong = {node for node, (kind, _) in self.differences.items() if kind != "missing"}
        for node in self.graph.nodes:
            is_unchecked = node in self.differences and node not in wrong
            if is_unchecked and wrong.intersection(node.all_input_nodes):
                wrong.add(node)
        return {
            node: found
            for node, found in self.differences.items()
            if found[0] == "missing" or not wrong.intersection(node.all_input_nodes)
        }


def finding_at(node: Node, kind: str, text: str) -> GraphFinding:
    op = getattr(node.target, "__name__", str(node.target))
    if isinstance(node.target, torch._ops.OpOverload):
        op = f"{node.target.namespace}::{op}"
    severity = "medium" if kind in ("missing", "crash") else "high"
    return GraphFinding(node.name, op, kind, severity, f"node {node.name} ({op}) {text}")


def shape_environment(module: GraphModule) -> Any:
    for claim in map(claim_of, placeholders(module)):
        for size in claim.shape if isinstance(claim, torch.Tensor) else [claim]:
            if isinstance(size, SYMBOLIC) and size.node.shape_env:
                return size.node.shape_env
    return None


def check_graph(
    graph: GraphModule | ExportedProgram,
    inputs: Sequence[Any] | torch.Tensor,
    kwargs: Mapping[str, Any] | None = None,
    *,
    other_sizes: int = 3,
) -> GraphResult:
    """Compares each node's `meta["val"]` or `meta["example_value"]` with its real result.

    The graph runs on `inputs`, and if it has symbolic sizes at up to `other_sizes` others that its
    guards admit. Raises ValueError if the inputs are not ones that the graph was traced for.
    """
    if not isinstance(graph, GraphModule | ExportedProgram):
        raise TypeError(f"expected a GraphModule or an ExportedProgram, not {type(graph).__name__}")
    module = graph.graph_module if isinstance(graph, ExportedProgram) else graph
    values = flat_inputs(
        graph, [inputs] if isinstance(inputs, torch.Tensor) else inputs, kwargs or {}
    )
    given = bind(placeholders(module), values)
    environment, ranges = shape_environment(module), getattr(graph, "range_constraints", {})
    others = other_bindings(environment, ranges, given) if environment and given else iter(())

    result = GraphResult()
    found: dict[Node, GraphFinding] = {}
    for bindings in (given, *itertools.islice(others, other_sizes)):
        run = Run(module, bindings)
        run.run_on(values)
        sizes = {str(symbol): int(value) for symbol, value in bindings.items() if symbol.is_integer}
        for node, (kind, text) in run.causes().items():
            if kind == "missing":
                found.setdefault(node, finding_at(node, kind, 'has no meta["val"]'))
            elif bindings is given:
                found[node] = finding_at(node, kind, f"says {text}")
            elif node not in found:
                found[node] = finding_at(node, "symbolic", f"is wrong at {sizes}: it says {text}")
        if run.failure and bindings is given:
            found[run.failure[0]] = finding_at(run.failure[0], "crash", f"raises {run.error()}")
            break
        if run.failure:
            # Repeated values need not be valid ones, so this is no proof of a fault.
            result.notes.append(f"at {sizes}, node {run.failure[0].name} raises {run.error()}")
        else:
            result.sizes.append(sizes)
    if given and other_sizes and len(result.sizes) == 1 and not result.notes:
        result.notes.append("the guards admit none of the other sizes that were tried")
    result.findings = [found[node] for node in module.graph.nodes if node in found]
    return result
