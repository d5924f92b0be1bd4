"""What shared graphs gain: torch-inductor's cases and signatures a second, against each alone."""

from __future__ import annotations

import argparse
import json
import logging
import os
import random
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import torch
from _conform import conform, op_flags
from torch_conform.worker.sides import answer
from torch_conform.worker.subjects.torch_inductor import compile_once

OPS = ["sub.Tensor", "sum.dim_IntList", "mm.default", "cat.default", "sigmoid.default"]
FLAGS = ("--subject", "torch-inductor", "--cases", 500, "--jobs", 1, "--known", "none")


def without_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: without_data(v) for k, v in value.items() if k not in ("seed", "storage")}
    return list(map(without_data, value)) if isinstance(value, list) else value


def seconds_alone(requests: list[Any]) -> float:
    start = time.perf_counter()
    for request in requests:
        list(answer([request | {"alone": True}], lambda place: None))
    return (time.perf_counter() - start) / len(requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--alone", type=int, default=30, help="how many to compile alone")
    options = parser.parse_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "requests")
        os.environ.update(CONFORM_TAP=str(log), CONFORM_SCRATCH=scratch)
        compile_once()
        tap = ("--import", Path(__file__).with_name("_tap.py"))
        summary = conform(*op_flags(OPS), *FLAGS, *tap, "--seed", options.seed)
        # Those of a shrink, and those that confirm a finding, are no cases.
        lists = [json.loads(line) for line in log.read_text().splitlines()]
        requests = [one for some in lists if len(some) > 1 for one in some]
        requests = [one for one in requests if one["side"] == "torch-inductor" and one["returned"]]
        signatures = {json.dumps(without_data(one)): one for one in requests}
        sample = random.Random(options.seed).sample(list(signatures.values()), options.alone)
        alone = 1 / seconds_alone(sample)
    seconds = summary["seconds"]
    cases = sum(op["compared"] for op in summary["ops"]) / seconds
    print(f"alone: {alone:.2f} a second; the run: {seconds:.0f} s, with its start and shrinking")
    print(f"cases: {cases:.1f} a second, {cases / alone:.1f} times as many")
    rate = len(signatures) / seconds
    print(f"signatures: {rate:.2f} a second, {rate / alone:.1f} times as many")


if __name__ == "__main__":
    main()
