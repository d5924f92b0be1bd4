"""Checks the metadata on the nodes of a graph, at several sizes."""

from __future__ import annotations

import dataclasses
import itertools
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.fx import GraphModule, Node

from ..cases import Case
from .blame import case_of_node, fake_kernel_at_fault, reason_known
from .claims import claim_of
from .inputs import bind, flat_inputs, placeholders
from .run import Observations, Run
from .symbols import SYMBOLIC, Bindings, other_bindings


@dataclass(frozen=True)
class GraphFinding:
    node: str
    op: str
    kind: str
    severity: str
    message: str
    #: The path of the module that holds the node, unless that is the graph itself.
    subgraph: str = ""
    #: Later nodes that are wrong in the same way.
    repeats: tuple[str, ...] = ()
    #: "graph", or "fake kernel" if the operator's own gives the same wrong answer.
    fault: str = "graph"
    #: Why a known list excuses that fake kernel, if one does.
    reason: str = ""
    #: The node's call as a case file, if it is one of an operator.
    case: Case | None = field(default=None, repr=False, compare=False)

    @property
    def known(self) -> bool:
        return bool(self.reason)

    @property
    def path(self) -> str:
        return f"{self.subgraph}.{self.node}".lstrip(".")

    def __str__(self) -> str:
        text = f"{self.kind}: {self.message}"
        text += f" (and so for {', '.join(self.repeats)})" if self.repeats else ""
        text += "; its fake kernel says the same" if self.fault != "graph" else ""
        return text + (f", which is known: {self.reason}" if self.known else "")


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
        return all(finding.known for finding in self.findings)

    def __str__(self) -> str:
        lines = list(map(str, self.findings)) or ["the metadata of every node holds"]
        return "\n".join(lines + self.notes)


def finding_at(node: Node, kind: str, text: str, run: Run, subgraph: str) -> GraphFinding:
    op = getattr(node.target, "__name__", str(node.target))
    if isinstance(node.target, torch._ops.OpOverload):
        op = f"{node.target.namespace}::{op}"
    severity = "medium" if kind in ("missing", "crash") else "high"
    call = run.seen.calls[node]
    case = case_of_node(node, call)
    culprit = case and severity == "high" and fake_kernel_at_fault(node, call, run.bindings)
    message = f"node {node.name} ({op}){subgraph and ' of ' + subgraph} {text}"
    finding = GraphFinding(node.name, op, kind, severity, message, subgraph, case=case)
    if case and culprit:
        case |= {"subject": culprit, "reference": "torch-cpu"}
        return dataclasses.replace(finding, fault="fake kernel")
    return finding


def folded(findings: list[GraphFinding]) -> list[GraphFinding]:
    causes: dict[Any, list[GraphFinding]] = {}
    for one in findings:
        symptom = re.sub(
            r"\[.*?\]|\{.*?\}", "", one.message.partition(one.op)[2].replace(one.subgraph, "")
        )
        causes.setdefault((one.op, one.kind, one.fault, symptom), []).append(one)
    return [
        dataclasses.replace(first, repeats=tuple(one.path for one in others))
        for first, *others in causes.values()
    ]


def shape_environment(module: GraphModule) -> Any:
    for claim in map(claim_of, placeholders(module)):
        for size in claim.shape if isinstance(claim, torch.Tensor) else [claim]:
            if isinstance(size, SYMBOLIC) and size.node.shape_env:
                return size.node.shape_env
    return None


def check_module(
    module: GraphModule, values: list[Any], ranges: Any = None, other_sizes: int = 3
) -> GraphResult:
    given: Bindings = bind(placeholders(module), values)
    environment = shape_environment(module)
    others = other_bindings(environment, ranges or {}, given) if environment and given else iter(())
    graphs = {one: path for path, one in module.named_modules() if isinstance(one, GraphModule)}
    paths = {node: path for one, path in graphs.items() for node in one.graph.nodes}

    result = GraphResult()
    found: dict[Node, GraphFinding] = {}
    for bindings in (given, *itertools.islice(others, other_sizes)):
        run = Run(module, bindings, Observations())
        run.run_on(values)
        sizes = {str(symbol): int(value) for symbol, value in bindings.items() if symbol.is_integer}
        problems = {}
        for node, (kind, text) in run.seen.causes().items():
            if kind == "missing":
                problems[node] = kind, 'has no meta["val"]'
            elif bindings is given:
                problems[node] = kind, f"says {text}"
            else:
                problems[node] = "symbolic", f"is wrong at {sizes}: it says {text}"
        if run.failure and bindings is given:
            problems[run.failure[0]] = "crash", f"raises {run.error()}"
        for node in problems.keys() - found.keys():
            found[node] = finding_at(node, *problems[node], run, paths[node])
        if run.failure and bindings is given:
            break
        if bindings is given:
            unseen = [path for one, path in graphs.items() if not run.seen.runs[one]]
            result.notes += [
                f"the subgraph {path} was not checked: it did not run" for path in unseen
            ]
        if run.failure:
            # Repeated values need not be valid ones, so this is no proof of a fault.
            result.notes.append(f"at {sizes}, node {run.failure[0].name} raises {run.error()}")
        else:
            result.sizes.append(sizes)
    if given and other_sizes and len(result.sizes) == 1 and not result.notes:
        result.notes.append("the guards admit none of the other sizes that were tried")
    result.findings = folded([found[node] for node in paths if node in found])
    return result


def check_graph(
    graph: GraphModule | ExportedProgram,
    inputs: Sequence[Any] | torch.Tensor,
    kwargs: Mapping[str, Any] | None = None,
    *,
    other_sizes: int = 3,
    known: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> GraphResult:
    """Compares each node's `meta["val"]` or `meta["example_value"]` with its real result.

    The graph runs on `inputs`, and if it has symbolic sizes at up to `other_sizes` others that its
    guards admit. `known` is as the flag. The folder `out` gets a case file for each faulty node.
    Raises ValueError if the inputs are not ones that the graph was traced for.
    """
    if not isinstance(graph, GraphModule | ExportedProgram):
        raise TypeError(f"expected a GraphModule or an ExportedProgram, not {type(graph).__name__}")
    module = graph.graph_module if isinstance(graph, ExportedProgram) else graph
    values = flat_inputs(
        graph, [inputs] if isinstance(inputs, torch.Tensor) else inputs, kwargs or {}
    )
    result = check_module(module, values, getattr(graph, "range_constraints", {}), other_sizes)
    for place, finding in enumerate(result.findings):
        if finding.case and finding.fault != "graph":
            reason = reason_known(finding.case, known)
            result.findings[place] = dataclasses.replace(finding, reason=reason)
        if finding.case and out:
            Path(out).mkdir(parents=True, exist_ok=True)
            Path(out, f"{finding.path}.json").write_text(json.dumps(finding.case) + "\n")
    return result
