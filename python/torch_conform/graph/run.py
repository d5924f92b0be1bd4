"""Runs a graph and its subgraphs node by node, at one set of sizes."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import GraphModule, Node
from torch.utils._pytree import tree_leaves

from .claims import Difference, claim_of, difference, holds_tensor
from .inputs import placeholders, value_at
from .symbols import Bindings

MOST_RUNS_OF_A_SUBGRAPH = 4


def is_reshaped_in_place(node: Node) -> bool:
    """Its metadata may be the very tensor that a later node went on to change."""
    for user in node.users:
        name = getattr(user.target, "_opname", user.target)
        packet = getattr(torch.ops.aten, name, None) if isinstance(name, str) else None
        tags = [getattr(packet, one).tags for one in packet.overloads()] if packet else []
        if user.args[:1] == (node,) and any(torch.Tag.inplace_view in of_one for of_one in tags):
            return True
    return False


@dataclass
class Observations:
    differences: dict[Node, Difference] = field(default_factory=dict)
    #: The real `args` and `kwargs` of the nodes that differ or raise.
    calls: dict[Node, Any] = field(default_factory=dict)
    runs: Counter[GraphModule] = field(default_factory=Counter)

    def causes(self) -> dict[Node, Difference]:
        """Less the nodes that only hand on what is wrong with an input."""
        wrong = {node for node, (kind, _) in self.differences.items() if kind != "missing"}
        for node in self.differences:
            if wrong.intersection(node.all_input_nodes):
                wrong.add(node)
        return {
            node: found
            for node, found in self.differences.items()
            if found[0] == "missing" or not wrong.intersection(node.all_input_nodes)
        }


class Run(torch.fx.Interpreter):
    def __init__(self, module: GraphModule, bindings: Bindings, seen: Observations) -> None:
        super().__init__(module)
        self.graph_module = module
        self.bindings = dict(bindings)
        self.seen = seen
        self.failure: tuple[Node, Exception] | None = None

    def run_node(self, n: Node) -> Any:
        call = self.fetch_args_kwargs_from_env(n)
        try:
            real = super().run_node(n)
        except Exception as error:
            self.failure, self.seen.calls[n] = (n, error), call
            raise
        if n.target is torch.ops.higher_order.cond:
            # Whichever the data chooses, both were traced for these operands.
            for branch in call[0][1:3]:
                self.enter(branch, call[0][3])
        claim, found = claim_of(n), None
        if claim is None and n.op not in ("output", "get_attr") and holds_tensor(real):
            found = "missing", ""
        elif claim is not None and n.op != "output":
            found = difference(claim, real, self.bindings)
        if found and not (claim is not None and is_reshaped_in_place(n)):
            self.seen.differences.setdefault(n, found)
            self.seen.calls.setdefault(n, call)
        return real

    def enter(self, inner: Any, values: Sequence[Any]) -> None:
        """Runs a subgraph on copies, beside the run that its operator makes."""
        tensors = [x for x in tree_leaves(values) if isinstance(x, torch.Tensor)]
        is_traced = any(type(x) not in (torch.Tensor, torch.nn.Parameter) for x in tensors)
        if is_traced or not isinstance(inner, GraphModule):
            return
        if (
            len(values) == len(placeholders(inner))
            and self.seen.runs[inner] < MOST_RUNS_OF_A_SUBGRAPH
        ):
            Run(inner, self.bindings, self.seen).run_on(values, as_claimed=False)

    @contextlib.contextmanager
    def entering_subgraphs(self) -> Iterator[None]:
        # A hook runs in whatever the operator has set up, such as autocast.
        with contextlib.ExitStack() as hooks:
            for inner in self.graph_module.children():
                if isinstance(inner, GraphModule):
                    hooks.enter_context(inner.register_forward_pre_hook(self.enter))
            yield

    def run_on(self, values: Sequence[Any], as_claimed: bool = True) -> None:
        """The values, the module's buffers and the random generator are left as they were."""
        pairs = zip(placeholders(self.graph_module), values, strict=True)
        buffers = [(buffer, buffer.clone()) for buffer in self.module.buffers()]
        with torch.no_grad(), torch.random.fork_rng(devices=[]), self.entering_subgraphs():
            inputs = [
                value_at(claim_of(node) if as_claimed else value, value, self.bindings)
                for node, value in pairs
            ]
            try:
                self.run(*inputs, enable_io_processing=False)
                self.seen.runs[self.graph_module] += 1
            except Exception:
                if self.failure is None:
                    raise
            finally:
                for buffer, before in buffers:
                    buffer.copy_(before)

    def error(self) -> str:
        assert self.failure
        return f"{type(self.failure[1]).__name__}: {str(self.failure[1]).partition(chr(10))[0]}"
