"""Takes each request through the subject that it names: inputs, the call, and the description."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import torch

from . import gpu
from .arguments import META, Arguments, Spec, bytes_of, data_of, with_data, without_data
from .backward import (
    BackwardError,
    MisplacedAutogradError,
    claims_backward,
    nudging,
    require_autograd_kernel,
    with_gradients,
)
from .catalog import find_operator
from .checks import about_the_check, is_in_a_fake_kernel
from .devices import moved
from .errors import Gap, Reply, declined, failure, own_failure
from .fake_results import FakeDescriber
from .preconditions import PRECONDITIONS, require_preconditions
from .programs import as_operator, rounded_otherwise
from .results import Describer, OwnDeviceDescriber
from .subject import SUBJECTS, Call, Subject

CALL_CUSTOM_KERNELS = ("torch-cpu", "torch-aot", "torch-fake", "torch-symbolic")
device_named = functools.cache(torch.device)


@functools.cache
def leave_out_compiling(is_compiler: bool) -> None:
    """For this child. A kernel that calls torch.compile would be built anew for each size."""
    wrapper: Any = torch._TorchCompileInductorWrapper
    wrapper.__call__ = lambda self, graph, inputs, **_: graph.forward
    if not is_compiler and hasattr(torch.compiler, "set_stance"):
        torch.compiler.set_stance("force_eager")


class CannotHoldError(Exception):
    """The subject has no form for an input."""


class Attempt:
    """One request. Each step leaves `reply` unset if there is more to do."""

    def __init__(self, subject: Subject, request: Spec) -> None:
        self.subject = subject
        self.request = request
        self.reply: Reply | None = None
        self.returned: Any = None
        self.incoming: str | None = request.get("incoming")
        self._leaves: list[str] = []
        self._storages: dict[str, tuple[bytes, torch.UntypedStorage]] = {}

    def make_inputs(self) -> None:
        source = self.request.get("program")
        self.operator = as_operator(source) if source else find_operator(self.request["op"])
        # By the side of this child, in which a question may run other subjects too.
        if self.operator.namespace != "aten" and self.request["side"] in CALL_CUSTOM_KERNELS:
            leave_out_compiling(SUBJECTS[self.request["side"]].compiles)
        self.run = self.subject.in_mode(self.request["mode"])
        self._hold = getattr(self.run, "hold", None)
        try:
            self.arguments = Arguments(self.request, self._tensor, self._symint)
        except CannotHoldError as error:
            self.reply = own_failure(error.args[0], Gap.UNSUPPORTED)
        if PRECONDITIONS and self.subject.holds_data and not source and not self.reply:
            self._hold_to_preconditions()
        if self.incoming and not claims_backward(self.operator):
            self.incoming = None
            if self.subject.compiles and not self.reply:
                self._look_for_misplaced_autograd()

    def _hold_to_preconditions(self) -> None:
        args, kwargs = with_defaults(self.operator, self.arguments.args, self.arguments.kwargs)
        try:
            require_preconditions(self.request["op"], args, kwargs)
        except Exception as error:
            self.reply = failure(error) | about_the_check(error)
            self.reply |= {"status": "rejected", "ruled_out": True}
            self.reply.pop("gap", None)

    def _look_for_misplaced_autograd(self) -> None:
        try:
            require_autograd_kernel(self.operator, self.arguments.args, self.arguments.kwargs)
        except MisplacedAutogradError as error:
            self.reply = {"status": "rejected", "message": str(error), "doubt": error.doubt}
        except Exception as error:
            self.reply = failure(error)
        else:
            self.reply = declined(Gap.NO_BACKWARD, "the operator has no autograd kernel")

    def call(self) -> None:
        if "nudge" in self.request and "program" in self.request:
            with rounded_otherwise(self.request["nudge"]):
                return self._call()
        return self._call()

    def _call(self) -> None:
        try:
            self.returned = self.run(self.operator, self.arguments.args, self.arguments.kwargs)
            if self.incoming and self.returned is not NotImplemented:
                leaves = [self.arguments.tensors[name] for name in self._leaves]
                change = nudging(self.request["nudge"]) if "nudge" in self.request else None
                (self.returned,) = with_gradients([(self.returned, leaves, self.incoming)], change)
            gpu.wait_for_kernels()
        except Exception as error:
            self.returned = error

    def describe(self) -> None:
        subject, returned = self.subject, self.returned
        if isinstance(returned, BackwardError):
            self.reply = subject.sort_error(self.operator, returned.args[0])
            self.reply |= {"message": f"backward: {self.reply['message']}", "in_backward": True}
        elif isinstance(returned, Exception):
            self.reply = subject.sort_error(self.operator, returned)
            if self.operator.namespace != "aten":
                self.reply = as_of_custom_operator(self.reply, returned)
        elif returned is NotImplemented:
            self.reply = declined(Gap.UNSUPPORTED, f"{subject.name} does not cover this call")
        else:
            try:
                self.reply = self._description()
            except RuntimeError as error:  # PyTorch's way to say that a tensor has no such thing
                self.reply = own_failure(error, Gap.UNDESCRIBABLE)
        self.returned = None

    def _description(self) -> Reply:
        if self.subject.describe:
            return self.subject.describe(self.run, self.arguments, self.returned, self.request)
        if not self.subject.holds_data:
            return FakeDescriber(self.arguments, {}).describe(self.returned)
        describer = OwnDeviceDescriber if self.subject.devices == "own" else Describer
        outcome = describer(self.arguments, self.request["values"]).describe(self.returned)
        if self.incoming:
            outcome["gradients"] = self._leaves
        written = [name for name, pair in self._storages.items() if differ(*pair)]
        return outcome | {"written": written} if written else outcome

    def _held(self, name: str, x: Any, device: torch.device | None) -> Any:
        try:
            return self._hold(name, x, device) if self._hold else x
        except RuntimeError as error:
            raise CannotHoldError(error) from None

    def _symint(self, spec: Spec) -> Any:
        return self._held(spec["name"], spec["symint"], None)

    def _tensor(self, spec: Spec) -> Any:
        name, device = spec["name"], spec["device"]
        if self.subject.holds_data:
            before = data_of(spec)
            tensor = with_data(spec, before)
            tensor = self._held(name, tensor if device == "cpu" else moved(tensor, device), None)
            self._storages[name] = before, tensor.untyped_storage()
        else:
            tensor = self._held(name, without_data(spec, META), device_named(device))
        if "requires_grad" in spec:
            self._leaves.append(name)
            tensor.requires_grad_()
        return tensor


def as_of_custom_operator(reply: Reply, error: Exception) -> Reply:
    # PyTorch's own kernels may need data. A fake kernel that reads some can never be compiled.
    if reply.get("gap") == Gap.NEEDS_DATA and is_in_a_fake_kernel(error):
        return {"status": "rejected", "message": reply["message"]}
    return reply | about_the_check(error) if reply["status"] == "rejected" else reply


def with_defaults(op: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    rest = op._schema.arguments[len(args) :]
    named = {one.name: one.default_value for one in rest if one.kwarg_only}
    return args + [one.default_value for one in rest if not one.kwarg_only], named | kwargs


def differ(before: bytes, live: torch.UntypedStorage) -> bool:
    """By bytes, so that NaN equals itself."""
    return live.nbytes() < len(before) or bytes_of(live, len(before)) != before


def call_together(attempts: list[Attempt]) -> None:
    first = attempts[0]
    assert first.subject.run_many
    calls = [Call(x.arguments.args, x.arguments.kwargs, x.incoming, x.operator) for x in attempts]
    ends = first.subject.run_many(first.operator, calls, first.request["mode"])
    for attempt, end in zip(attempts, ends, strict=True):
        attempt.returned = end


def answer(requests: list[Spec], now_at: Callable[[int], None]) -> Iterator[Reply]:
    """They are for one subject, mode and operator. `now_at` hears which is being worked on."""
    subject, own = SUBJECTS[requests[0]["side"]], os.getpid()
    if requests[0]["mode"].startswith("as "):
        subject = SUBJECTS[requests[0]["mode"].removeprefix("as ")]
        requests = [request | {"mode": subject.modes[0].name} for request in requests]
    together = subject.run_many is not None and not requests[0]["alone"]
    # Each step is taken for all calls in turn, and so finds its code in the processor's caches.
    # Only results with data may be too large to keep them all.
    count = 1 if subject.holds_data and not together else len(requests)
    for start in range(0, len(requests), count):
        attempts = [Attempt(subject, request) for request in requests[start : start + count]]
        for step in (Attempt.make_inputs, Attempt.call, Attempt.describe):
            if together and step is Attempt.call:
                now_at(-1)
                if ready := [attempt for attempt in attempts if not attempt.reply]:
                    call_together(ready)
                if len(attempts) > 1 and gpu.is_spoilt():
                    os._exit(1)  # nothing tells by which call, so the program asks for each half
                continue
            for place, attempt in enumerate(attempts, start):
                if attempt.reply:
                    continue
                now_at(place)
                try:
                    step(attempt)
                except Exception as error:
                    attempt.reply = own_failure(error)
                if step is Attempt.call and os.getpid() != own:  # it forked, and this is the copy
                    os._exit(0)
        state = {"spoils": True} if gpu.is_spoilt() else {}
        yield from ((attempt.reply or {}) | state for attempt in attempts)
