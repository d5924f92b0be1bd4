"""Compiles many calls in one graph, and runs it on all the values that they bring.

A graph costs little more for each call that it holds, but one call that raises loses it all. So
calls are screened first, and a graph that fails all the same is taken apart.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import torch
from torch.fx.experimental import _config as shapes_config
from torch.utils._pytree import tree_map_only

from . import heartbeat
from .backward import with_gradients
from .compiling import Compiled, StoppedEarlyError, cause_of
from .devices import moved
from .functions import as_function
from .subject import Call
from .subjects.torch_fake import TorchFake

MOST_KEPT = 64
SLOTS_IN_A_FIRST_GRAPH = 8
SECONDS_FOR_A_GRAPH = 15


def signature(x: Any, tensors: list[torch.Tensor], dynamic: bool) -> Any:
    if isinstance(x, list):
        return [signature(item, tensors, dynamic) for item in x]
    if not isinstance(x, torch.Tensor):
        return x
    layout: Any = x.shape, x.stride(), x.storage_offset()
    if dynamic:
        layout = [min(size, 2) for size in x.shape], x.is_contiguous()
    return [one is x for one in tensors], x.dtype, x.requires_grad, layout


class Case:
    """A call, and in the end what it returned or raised."""

    def __init__(self, op: Any, call: Call, dynamic: bool) -> None:
        self.call = call
        self.tensors = as_function(op, call)[1]
        self.sizes = [(x.shape, x.stride()) for x in self.tensors]
        arguments = signature([*call.args, *call.kwargs.values()], self.tensors, dynamic)
        self.signature = repr([getattr(call.op, "source", op), *call.kwargs, arguments])
        self.end: Any = None
        self.is_done = False
        self._pristine = [moved(x, str(x.device)) for x in self.tensors]

    def copies(self) -> list[torch.Tensor]:
        """Of its inputs as they were before any call."""
        pairs = zip(self._pristine, self.tensors, strict=True)
        return [moved(x, str(x.device)).requires_grad_(live.requires_grad) for x, live in pairs]

    def restore(self) -> None:
        """After a run that failed, and may have written to them."""
        with torch.no_grad():
            for x, live in zip(self._pristine, self.tensors, strict=True):
                live.grad = None
                if not torch.equal(*(as_bytes(one)[: as_bytes(x).numel()] for one in (x, live))):
                    as_bytes(live)[: as_bytes(x).numel()] = as_bytes(x)


def as_bytes(x: torch.Tensor) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=x.device).set_(x.untyped_storage())


#: The cases of one signature, which share a place in a graph.
Slot = list[Case]


class NotAdmittedError(Exception):
    """The guards of a graph do not hold for these sizes."""


class Graph:
    def __init__(self, compiler: Compiled, op: Any, slots: list[Slot]) -> None:
        self.models = [slot[0] for slot in slots]
        self.function = compiler.compile(as_function(op, *(one.call for one in self.models))[0])
        self.is_compiled = False
        self._running = compiler.running

    def run(self, cases: dict[int, Case]) -> None:
        """By slot. The other slots get the input for which the graph was made."""
        inputs = [
            cases[place].tensors if place in cases else model.copies()
            for place, model in enumerate(self.models)
        ]
        if not self.is_compiled:
            heartbeat.beat()
        try:
            with self._running(), torch._dynamo.config.patch(error_on_recompile=self.is_compiled):
                results = self.function(*(x for tensors in inputs for x in tensors))
            self.is_compiled = True
            passes = [
                (results[place], [x for x in case.tensors if x.requires_grad], case.call.incoming)
                for place, case in cases.items()
                if case.call.incoming
            ]
            with self._running():
                with_backward = iter(with_gradients(passes))
        except Exception as error:
            for case in cases.values():
                case.restore()
            if isinstance(error, torch._dynamo.exc.RecompileError):
                raise NotAdmittedError from None
            raise
        for place, case in cases.items():
            case.end = next(with_backward) if case.call.incoming else results[place]
            case.is_done = True


class Graphs:
    """`run_many` for a compiler. `rehearsal` makes one that fails as it does, at less cost."""

    def __init__(
        self,
        compiler: Callable[[str], Compiled],
        rehearsal: Callable[[str], Compiled] | None = None,
    ) -> None:
        self._compiler = compiler
        self._rehearsal = rehearsal
        self._slots_in_a_graph: dict[Any, int] = {}
        # Those of one slot, which a shrinker asks for again and again with other values.
        self._kept: dict[tuple[str, str], Graph] = {}

    def run_many(self, op: Any, calls: list[Call], mode: str) -> list[Any]:
        self._op, self._mode = None if hasattr(op, "source") else op, mode
        cases = [Case(call.op, call, mode == "dynamic") for call in calls]
        slots: dict[str, Slot] = {}
        for case in cases:
            slots.setdefault(case.signature, []).append(case)
        if len(self._kept) > MOST_KEPT:
            self._kept.clear()
            torch._dynamo.reset()
        # Sizes of different calls that happen to be equal must not share a symbol.
        with shapes_config.patch(use_duck_shape=False):  # type: ignore[attr-defined]
            self._run_sorted(list(slots.values()), self._cannot_be_traced, self._run_screened)
        return [case.end for case in cases]

    def _run_sorted(
        self,
        slots: list[Slot],
        is_suspect: Callable[[Case], bool],
        run: Callable[[list[Slot]], None],
    ) -> None:
        """Each suspect alone, and the others by `run`."""
        sound = []
        for slot in slots:
            if len(slots) == 1 or is_suspect(slot[0]):
                self._run_alone(slot)
            else:
                sound.append(slot)
        if sound:
            run(sound)

    def _cannot_be_traced(self, case: Case) -> bool:
        fake = TorchFake("dynamo")
        held = {id(x): fake.hold("", x).requires_grad_(x.requires_grad) for x in case.tensors}
        try:
            fake(case.call.op, *tree_map_only(torch.Tensor, lambda x: held[id(x)], case.call[:2]))
        except Exception:
            return True
        return False

    def _cannot_be_built(self, case: Case) -> bool:
        if not self._rehearsal:
            return True  # to find out would cost as much as to run it alone
        try:
            Graph(self._rehearsal(self._mode), self._op, [[case]]).run({})
        except Exception as error:
            return not isinstance(cause_of(error), StoppedEarlyError)
        return False

    def _run_screened(self, slots: list[Slot]) -> None:
        # A pooling can take thirty times as long as an addition, which only a first graph tells.
        while slots:
            count = self._slots_in_a_graph.get(self._op, SLOTS_IN_A_FIRST_GRAPH)
            count = len(slots) if len(slots) < 1.5 * count else count
            some, slots, start = slots[:count], slots[count:], time.monotonic()
            if left := self._run_together(some):
                self._run_sorted(left, self._cannot_be_built, self._run_bisecting)
            elif count >= SLOTS_IN_A_FIRST_GRAPH:
                affordable = count * SECONDS_FOR_A_GRAPH / (time.monotonic() - start)
                self._slots_in_a_graph[self._op] = max(int(affordable), 4)

    def _run_bisecting(self, slots: list[Slot]) -> None:
        if len(slots) == 1:
            self._run_alone(slots[0])
        elif left := self._run_together(slots):
            for half in filter(None, (left[::2], left[1::2])):
                self._run_bisecting(half)

    def _run_together(self, slots: list[Slot]) -> list[Slot]:
        """Returns what is left to run, if the graph has failed."""
        graph = Graph(self._compiler(self._mode), self._op, slots)
        fitting = [[one for one in slot if one.sizes == slot[0].sizes] for slot in slots]
        try:
            for turn in range(max(map(len, fitting))):
                graph.run({at: slot[turn] for at, slot in enumerate(fitting) if turn < len(slot)})
        except Exception:
            if not graph.is_compiled or not slots[0][0].is_done:
                return slots
        # One at a time, since an error or a guard would else count against all.
        for place, slot in enumerate(slots):
            for case in (one for one in slot if not one.is_done):
                self._run_one(graph, place, case)
        left = [[case for case in slot if not case.is_done] for slot in slots]
        if any(left):
            self._run_bisecting(list(filter(None, left)))
        return []

    def _run_one(self, graph: Graph, place: int, case: Case) -> None:
        try:
            graph.run({place: case})
        except NotAdmittedError:
            if case.sizes == graph.models[place].sizes:
                raise
        except Exception as error:
            case.end, case.is_done = error, True

    def _run_alone(self, slot: Slot) -> None:
        key = slot[0].signature, self._mode
        for case in slot:
            while not case.is_done:
                graph = self._kept.pop(key, None)
                graph = graph or Graph(self._compiler(self._mode), self._op, [[case]])
                self._run_one(graph, 0, case)
                if graph.is_compiled and case.is_done:
                    self._kept[key] = graph
                elif case.is_done:  # it cannot be compiled, whatever its values
                    for other in (one for one in slot if one.sizes == case.sizes):
                        other.end, other.is_done = case.end, True
