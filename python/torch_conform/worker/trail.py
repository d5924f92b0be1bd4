"""Follows the branches that a call takes in Python kernels, to guide the fuzzer."""

from __future__ import annotations

import contextlib
import dis
import functools
import math
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

import torch

from .arguments import Spec
from .child import Answer
from .kernels import TORCH, holds_kernels
from .results import flatten
from .subject import SUBJECTS

LONGEST_WORD = 24
MONITORING: Any = getattr(sys, "monitoring", None)


#: What decides how Inductor rewrites and lowers a graph.
INDUCTOR = tuple(TORCH + "_inductor/" + part for part in ("fx_passes", "lowering", "decomposition"))


def is_followed(file: str) -> bool:
    return holds_kernels(file) or file.startswith(INDUCTOR)


def nearness(file: str) -> int:
    """How much a branch is the operator's own: 2 for the user's code, 0 for shared helpers."""
    if not file.startswith(TORCH):
        return 2
    return 0 if file.startswith(TORCH + "_prims") else 1


def is_telling(constant: object) -> bool:
    if isinstance(constant, str):
        return constant.isidentifier() and len(constant) <= LONGEST_WORD
    if isinstance(constant, float):
        return math.isfinite(constant)
    return type(constant) is int and abs(constant) < 1 << 31


@functools.cache
def constants_by_line(code: CodeType) -> dict[int | None, list[object]]:
    lines = {at: line for start, end, line in code.co_lines() for at in range(start, end, 2)}
    found: dict[int | None, list[object]] = {}
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            value = (
                sorted(step.argval, key=repr) if isinstance(step.argval, frozenset) else step.argval
            )
            found.setdefault(lines.get(step.offset), []).extend(filter(is_telling, flatten(value)))
        elif step.opname == "LOAD_ATTR" and isinstance(vars(torch).get(step.argval), torch.dtype):
            dtype = str(vars(torch)[step.argval]).removeprefix("torch.")
            found.setdefault(lines.get(step.offset), []).append(dtype)
    return found


def line_of(code: CodeType, place: int) -> int | None:
    if not MONITORING:
        return place
    return next((line for start, end, line in code.co_lines() if start <= place < end), None)


class Tracer:
    def __init__(self, follows: Callable[[str], bool]) -> None:
        self._follows = follows
        self.taken: set[int] = set()
        self.constants: list[tuple[int, object]] = []
        # By the code's id, since hashing it takes longer than a branch. The value keeps it alive.
        self._names: dict[tuple[int, int, int], tuple[int, CodeType]] = {}

    def on_branch(self, code: CodeType, source: int, destination: int) -> object:
        known = self._names.get((id(code), source, destination))
        if known is None:
            if not self._follows(code.co_filename):
                return MONITORING.DISABLE
            known = self._names[id(code), source, destination] = (
                self._meet(code, source, destination),
                code,
            )
        self.taken.add(known[0])
        return None

    def _meet(self, code: CodeType, source: int, destination: int) -> int:
        # No folder of this machine is part of the name, or a seed would not give the same run.
        file = code.co_filename
        short = file.removeprefix(TORCH) if file.startswith(TORCH) else os.path.basename(file)
        place = f"{short} {code.co_firstlineno} {code.co_name} {source}".encode(errors="replace")
        name = nearness(file) << 40 | zlib.crc32(place) << 8 | destination % 251
        # The line that it leads to may compare without a branch, as in `return rank == 4`.
        for line in dict.fromkeys((line_of(code, source), line_of(code, destination))):
            self.constants += [(name, value) for value in constants_by_line(code).get(line, ())]
        return name

    def on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        """Before Python 3.12, a step from one line to another stands for a branch."""
        if not self._follows(frame.f_code.co_filename):
            return None
        previous = frame.f_lineno or 0

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal previous
            line = (frame.f_lineno or 0) if event == "line" else 0
            self.on_branch(frame.f_code, previous, line)
            previous = line
            return on_line

        return on_line

    def start(self) -> None:
        if not MONITORING:
            sys.settrace(self.on_call)
            return
        events = MONITORING.events
        both = [events.BRANCH_LEFT, events.BRANCH_RIGHT] if hasattr(events, "BRANCH_LEFT") else []
        with contextlib.suppress(ValueError):  # the process was forked from one under coverage
            MONITORING.use_tool_id(MONITORING.COVERAGE_ID, "conform")
        for event in both or [events.BRANCH]:
            MONITORING.register_callback(MONITORING.COVERAGE_ID, event, self.on_branch)
        MONITORING.set_events(MONITORING.COVERAGE_ID, sum(both) or events.BRANCH)


def traced(answer: Answer) -> Answer:
    """Answers as `answer` does, with the trail of each call."""
    tracer = Tracer(next((one.follows for one in SUBJECTS.values() if one.follows), is_followed))
    tracer.start()

    def answer_with_trails(requests: list[Spec], now_at: Callable[[int], None]) -> Iterator[Spec]:
        for place, request in enumerate(requests):
            tracer.taken.clear()
            now_at(place)
            (reply,) = answer([request], lambda _: None)
            yield reply | {"branches": sorted(tracer.taken), "constants": tracer.constants}
            tracer.constants = []

    return answer_with_trails
