"""The limit to conform's speed: the very calls that it made, on inputs that are ready."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from _conform import conform
from torch_conform.worker.arguments import META, Arguments, Spec, data_of, with_data, without_data
from torch_conform.worker.catalog import find_operator
from torch_conform.worker.subjects.torch_cpu import torch_cpu
from torch_conform.worker.subjects.torch_fake import TorchFake


def requests_of(*flags: object) -> list[Spec]:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "requests")
        os.environ["CONFORM_TAP"] = str(log)
        conform(*flags, "--import", Path(__file__).with_name("_tap.py"))
        return [one for line in log.read_text().splitlines() for one in json.loads(line)]


def seconds_for(requests: list[Spec], op: str) -> float:
    operator = find_operator(op)
    sides: dict[str, Any] = {mode: TorchFake(mode) for mode in ("dynamo", "graph pass")}
    sides[""] = torch_cpu

    def inputs(request: Spec) -> Arguments:
        def make(spec: Spec) -> torch.Tensor:
            if request["side"] == "torch-cpu":
                tensor = with_data(spec, data_of(spec))
            else:
                device = torch.device(spec["device"])
                tensor = sides[request["mode"]].hold("", without_data(spec, META), device)
            return tensor.requires_grad_("requires_grad" in spec)

        return Arguments(request, make)

    calls = [(one["mode"], inputs(one)) for one in requests if one["op"] == op]
    calls.sort(key=lambda call: call[0])
    start = time.perf_counter()
    for mode, call in calls:
        with contextlib.suppress(Exception):
            sides[mode](operator, call.args, call.kwargs)
    return time.perf_counter() - start
