"""The limit to conform's speed: the very calls that it made, on inputs that are ready."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import time
from pathlib import Path

import torch
from _conform import conform
from torch_conform.worker.arguments import META, Arguments, Spec, data_of, with_data, without_data
from torch_conform.worker.catalog import find_operator
from torch_conform.worker.subjects.torch_fake import TorchFake


def requests_of(*flags: object) -> list[Spec]:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "requests")
        os.environ["CONFORM_TAP"] = str(log)
        conform(*flags, "--import", Path(__file__).with_name("_tap.py"))
        return [json.loads(line) for line in log.read_text().splitlines()]


def seconds_for(requests: list[Spec], op: str) -> float:
    operator, side = find_operator(op), TorchFake()
    mode = side.fake_mode

    def static_tensor(spec: Spec) -> torch.Tensor:
        return side.hold(spec["name"], without_data(spec, META), torch.device(spec["device"]))

    eager, fake = (
        [Arguments(one, make) for one in requests if (one["op"], one["side"]) == (op, name)]
        for name, make in (
            ("torch-cpu", lambda spec: with_data(spec, data_of(spec))),
            ("torch-fake", static_tensor),
        )
    )
    start = time.perf_counter()
    for call in eager:
        with contextlib.suppress(Exception):
            operator(*call.args, **call.kwargs)
    for call in fake:
        with contextlib.suppress(Exception), mode:
            operator(*call.args, **call.kwargs)
    return time.perf_counter() - start
