"""Does torch-fake give what Dynamo really traces? On random findings of its first mode."""

from __future__ import annotations

import argparse
import contextlib
import json
import logging
import random
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from _conform import conform
from torch.utils._pytree import tree_leaves
from torch_conform.seeds.rebuild import arguments_of
from torch_conform.worker.catalog import find_operator
from torch_conform.worker.functions import as_function


class TracedError(Exception):
    pass


def metadata(x: Any) -> Any:
    """A size that depends on data counts only as such."""
    if not isinstance(x, torch.Tensor):
        return None
    if any(isinstance(size, torch.SymInt) for size in x.shape):
        return str(x.dtype).removeprefix("torch."), "open"
    return str(x.dtype).removeprefix("torch."), list(x.shape), list(x.stride()), x.storage_offset()


def recorded(x: Any) -> Any:
    if not isinstance(x, dict) or "sizes" not in x:
        return None
    return (
        (x["dtype"], "open")
        if "open" in x
        else (x["dtype"], x["sizes"], x["strides"], x.get("offset", 0))
    )


def live_arguments(op: str, args: dict[str, Any]) -> dict[str, Any]:
    live: dict[str, Any] = {}

    def made(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [made(name, item) for item in value]
        if isinstance(value, dict) and "same_as" in value:
            return live[value["same_as"]]
        x = arguments_of({"op": op, "args": {name: value}})[name]
        return x.requires_grad_("requires_grad" in value) if torch.is_tensor(x) else x

    for name, value in args.items():
        live[name] = made(name, value)
    return live


def traced_by_dynamo(op: Any, arguments: dict[str, Any]) -> Any:
    """The metadata of the call's node, or None if its fake call raises."""
    seen: list[Any] = []
    original = torch._dynamo.utils.run_node

    def watching(tracer: Any, node: Any, *rest: Any) -> Any:
        returned = original(tracer, node, *rest)
        if node.target is op:
            seen.append([metadata(x) for x in tree_leaves(returned)])
        return returned

    positional = [one for one in op._schema.arguments if not one.kwarg_only]
    while positional and positional[-1].name not in arguments:
        positional.pop()
    args = [arguments.pop(one.name, one.default_value) for one in positional]
    function, tensors = as_function(op, (args, arguments))
    with mock.patch.object(torch._dynamo.utils, "run_node", watching):
        with contextlib.suppress(Exception):
            torch.compile(function, backend=stop, dynamic=False, fullgraph=True)(*tensors)
    return seen[0] if seen else None


def stop(graph: Any, inputs: Any) -> None:
    raise TracedError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, help="of a run with torch-fake; else one is made")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.results or Path(scratch)
        if not options.results:
            flags = ("--op", "aten::*", "--shard", "1/8", "--subject", "torch-fake")
            conform(*flags, "--seed", options.seed, out=out)
        tasks = [json.loads(line).get("task") for line in (out / "run.jsonl").open()]
    findings = [
        (task["op"], one)
        for task in tasks
        if task and task["subject"] == "torch-fake"
        for one in task["findings"]
        if one.get("mode") == "dynamo" and one["kind"] != "crash" and not one.get("moved")
    ]
    is_serious = {"accepts-invalid": False, "unimplemented": False}
    serious = [one for one in findings if is_serious.get(one[1]["kind"], True)]
    same = 0
    for name, finding in (sample := random.Random(options.seed).sample(serious, 100)):
        outcome = finding["outcomes"][0]
        ours = list(map(recorded, outcome.get("results", ())))
        op = find_operator(name)
        theirs = traced_by_dynamo(op, live_arguments(name, finding["args"]))
        if theirs == (ours if outcome["status"] == "returned" else None):
            same += 1
        else:
            print(name, finding["args"], outcome, "but Dynamo has", theirs)
    print(f"the same in {same} of {len(sample)}, drawn from {len(serious)} serious findings")


if __name__ == "__main__":
    main()
