"""Writes each distinct operator call of this process to a corpus, as it is made."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import threading
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode

from ..cases import Case, UnrepresentableError, by_name, case_of, to_line

MOST_VALUES = 4096
#: An optimizer passes other floats at every step, which would fill the corpus without end.
MOST_THAT_DIFFER_IN_FLOATS = 8
POSITIONS = re.compile("ind|idx|ids|target|label|offset|bag")
NOT_CALLS = ("prim", "profiler")


def outline(value: Any, floats: list[object]) -> Hashable:
    """All that a case says of an argument, but for the data and the floats."""
    if isinstance(value, torch.Tensor):
        if value.layout != torch.strided or value.is_nested:
            return None
        return value.dtype, value.shape, value.stride(), value.storage_offset(), value.device
    if isinstance(value, list | tuple):
        return tuple([outline(item, floats) for item in value])
    if isinstance(value, float | complex):
        floats.append(repr(value))
        return float
    return repr(value)  # True and 1 are equal, yet different scalars


def is_traced(value: Any) -> bool:
    """Fake tensors and symbolic sizes come from a compiler, and stand for no real call."""
    if isinstance(value, list | tuple):
        return any(map(is_traced, value))
    if isinstance(value, torch.Tensor):
        return type(value).__name__ in ("FakeTensor", "FunctionalTensor")
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def with_valid_positions(case: Case) -> Case:
    """Without their values, indices are zeros: a case's default data could be out of range."""
    for name, value in case["args"].items():
        for item in value if isinstance(value, list) else [value]:
            is_integral = isinstance(item, dict) and "int" in item.get("dtype", "")
            if is_integral and "values" not in item and POSITIONS.search(name):
                item["fill"] = 0
    return case


class Corpus:
    def __init__(self, order: dict[str, Any]) -> None:
        self.folder, self.log = Path(order["corpus"]), order["log"]
        self.most_values = MOST_VALUES if order["values"] else 0
        self.seen: set[Hashable] = set()
        self.variants: Counter[Hashable] = Counter()
        self.said: set[str] = set()

    def say(self, line: str) -> None:
        if line not in self.said:
            self.said.add(line)
            with contextlib.suppress(OSError), open(self.log, "a") as log:
                log.write(line + "\n")

    def add(self, operator: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        if not isinstance(operator, OpOverload):
            return self.say(f"{operator}\tit takes functions as arguments")
        values = (*args, *kwargs.values())
        if is_traced(values) or operator.namespace in NOT_CALLS:
            return
        floats: list[object] = []
        tensors = [id(value) for value in values if isinstance(value, torch.Tensor)]
        shape = operator, outline(values, floats), *kwargs, *map(tensors.index, tensors)
        if (shape, *floats) in self.seen:
            return
        if self.variants[shape] >= MOST_THAT_DIFFER_IN_FLOATS:
            reason = f"{MOST_THAT_DIFFER_IN_FLOATS} that differ from them only in floats are there"
            return self.say(f"{operator}\t{reason}")
        self.variants[shape] += 1
        self.seen.add((shape, *floats))
        if "Tensor" not in str(operator._schema):  # a query, as torchvision makes when imported
            return
        try:
            case = case_of(operator, by_name(operator, args, kwargs), self.most_values)
            self.say(self.write(with_valid_positions(case)))
        except (UnrepresentableError, OSError) as error:
            self.say(f"{operator}\t{error}")

    def write(self, case: Case) -> str:
        text = to_line(case) + "\n"
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        path = self.folder / case["op"].replace("::", ".") / f"{name}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.{threading.get_ident()}.conform-draft")
            try:
                draft.write_text(text)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return name


class Recording(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.corpus = corpus

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Or else the first call imports torch.compile.

    def __torch_dispatch__(
        self,
        func: Any,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        self.corpus.add(func, args, kwargs)
        return func(*args, **kwargs)


def start() -> None:
    corpus = Corpus(json.loads(os.environ["CONFORM_RECORD"]))
    Recording(corpus).__enter__()  # type: ignore[no-untyped-call]
    # A mode belongs to one thread. Autograd hands it on to its own, but Python does not.
    thread: Any = threading.Thread
    run_thread = thread._bootstrap_inner

    def run_and_record(self: threading.Thread) -> None:
        with Recording(corpus):
            run_thread(self)

    thread._bootstrap_inner = run_and_record
