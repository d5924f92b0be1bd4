"""Names the kernel, decomposition or lowering at fault, given the stage of torch.compile."""

from __future__ import annotations

import contextlib
import importlib
from operator import attrgetter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from .arguments import Spec
from .backward import BackwardError
from .compiling import cause_of
from .kernels import TORCH, code_of, holds_kernels, site_in
from .origins import Inquiry, Origin, frames_of, origin_at, traceback_of
from .sides import Attempt
from .subject import SUBJECTS, Subject

INDUCTORS = tuple(TORCH + "_inductor/" + part for part in ("lowering", "decomposition", "kernel/"))
MOST_COMPILED = 4
#: A setting that turns a part of Inductor off, the value that does, and that part.
SWITCHES = (
    ("use_joint_graph_passes", False, "fx_passes.joint_graph", "joint_graph_passes"),
    ("use_post_grad_passes", False, "fx_passes.post_grad", "post_grad_passes"),
    ("cpp.simdlen", 1, "codegen.cpp", "CppVecKernel.__init__"),
    ("inplace_padding", False, "lowering", "inplace_constant_pad_nd"),
    ("max_fusion_size", 1, "scheduler", "Scheduler.fuse_nodes"),
)


class Recording(TorchDispatchMode):
    """Keeps each call that computes, or the calls of its decomposition if the table has one."""

    def __init__(self, table: dict[Any, Any]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.table = table
        self.calls: list[tuple[Any, Any, Any, bool]] = []

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if op in self.table:
            with self:
                if (results := self.table[op](*args, **kwargs)) is not NotImplemented:
                    return results
        is_backward = torch._C._current_graph_task_id() != -1
        self.calls.append((op, copied(args), copied(kwargs), is_backward))
        return op(*args, **kwargs)


def copied(arguments: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda x: x.detach().clone(), arguments)


def differs(other: Any, op: Any, args: Any, kwargs: Any) -> bool:
    def outcome(run: Any) -> Any:
        own_args, own_kwargs = copied((args, kwargs))
        return run(*own_args, **own_kwargs)

    try:
        if (results := outcome(other)) is not NotImplemented:
            torch.testing.assert_close(results, outcome(op), equal_nan=True)
    except Exception:
        return True
    return False


def compiled_alone(op: Any) -> Any:
    return lambda *args, **kwargs: SUBJECTS["torch-inductor"].in_mode()(op, args, kwargs)


def in_inductor(request: Spec, stage: str, in_backward: bool) -> Origin | None:
    """The first of the call's parts that goes wrong by itself, or else the first."""
    from torch._inductor.decomposition import select_decomp_table
    from torch._inductor.lowering import lowerings

    decompositions = select_decomp_table()
    table: dict[Any, Any] = lowerings if stage == "lowering" else decompositions
    eager = Attempt(SUBJECTS["torch-cpu"], request | {"mode": ""})
    eager.make_inputs()
    with Recording(decompositions if stage == "lowering" else {}) as recording:
        eager.call()
    calls = [call[:3] for call in recording.calls if call[0] in table and call[3] == in_backward]
    calls = [call for call in calls if not call[0].is_view] or calls
    if stage == "lowering":
        tried = calls[:MOST_COMPILED] if calls[1:] else []
        wrong = (op for op, *rest in tried if differs(compiled_alone(op), op, *rest))
    else:
        wrong = (op for op, *rest in calls if differs(table[op], op, *rest))
    op = next(wrong, None)
    # Parts that are right one by one are as a rule put together badly.
    if not op and calls[1:] and not in_backward and eager.operator in decompositions:
        op, table = eager.operator, decompositions
    op = op or (calls[0][0] if calls else None)
    code = op and code_of(table[op])
    # One function may serve many operators, and hand each its own formula.
    return origin_at(site_in(code), op, "answer") | {"is_entry": True} if code else None


def in_fake_kernels(request: Spec) -> Origin | None:
    name = "torch-symbolic" if request["mode"] == "dynamic" else "torch-fake"
    forward = {key: value for key, value in request.items() if key != "incoming"}
    origin = Inquiry(SUBJECTS[name], forward | {"mode": "dynamo"}).locate("any", 0)
    return None if origin["fault"] == "any" else origin


def of_exception(subject: Subject, request: Spec) -> Origin | None:
    attempt = Attempt(subject, request)
    attempt.make_inputs()
    attempt.call()
    error = attempt.returned
    if not isinstance(error, Exception):
        return None
    frames = frames_of(cause_of(error.args[0] if isinstance(error, BackwardError) else error))
    sites = [(frame.f_code, line) for frame, line in frames]
    sites = [one for one in sites if one[0].co_filename.startswith(TORCH)]
    kernels = [
        (code, line)
        for code, line in sites
        if code.co_filename.startswith(INDUCTORS) or holds_kernels(code.co_filename)
        if "_prims_common" not in code.co_filename
    ]
    if not sites:
        return None
    site = site_in(*(kernels or sites)[-1])
    origin = origin_at(site, attempt.operator, "error", is_shared=bool(kernels))
    return origin | {"check": site if kernels else None, "traceback": traceback_of(frames)}


def in_a_part_of_inductor(subject: Subject, request: Spec) -> Origin | None:
    """The first part without which the program comes out right."""
    from torch._inductor import config

    def outcome(side: Subject, mode: str) -> Any:
        attempt = Attempt(side, request | {"mode": mode})
        attempt.make_inputs()
        attempt.call()
        return [attempt.returned, list(attempt.arguments.tensors.values())], attempt.operator

    expected, program = outcome(SUBJECTS["torch-cpu"], "")

    def is_right() -> bool:
        torch._dynamo.reset()
        with contextlib.suppress(Exception):
            actual = outcome(subject, request["mode"])[0]
            torch.testing.assert_close(actual, expected, rtol=0.02, atol=0.001, equal_nan=True)
            return True
        return False

    for setting, value, module, function in () if is_right() else SWITCHES:
        with contextlib.suppress(AttributeError), config.patch({setting: value}):
            if is_right():
                part = attrgetter(function)(importlib.import_module(f"torch._inductor.{module}"))
                if code := code_of(part):
                    return origin_at(site_in(code), program, setting)
    return None


def locate_in_program(subject: Subject, request: Spec, question: Spec) -> Origin | None:
    """No one call of it is wrong, so there is no kernel to blame."""
    if question["kind"] in ("rejects-valid", "missing"):
        return of_exception(subject, request)
    is_inductors = question["stage"] == "lowering" and question["kind"] == "value"
    return in_a_part_of_inductor(subject, request) if is_inductors else None


def locate_compiled(subject: Subject, request: Spec, question: Spec) -> Origin:
    kind, stage = question["kind"], question["stage"]
    if kind not in ("value", "accepts-invalid", "unimplemented", "crash", "hang"):
        if not question["in_backward"] and (origin := in_fake_kernels(request)):
            return origin
    origin = of_exception(subject, request) if kind in ("rejects-valid", "missing") else None
    # An error that is raised outside any kernel or generator of code says little of its cause.
    is_vague = not origin or not (origin["shared"] or "/codegen/" in origin["site"]["file"])
    if is_vague and stage in ("decomposition", "lowering"):
        with contextlib.suppress(Exception):  # eager may refuse the call
            if part := in_inductor(request, stage, question["in_backward"]):
                origin = (origin | part | {"fault": "error"}) if origin else part
    if not origin:
        inquiry = Inquiry(SUBJECTS["torch-fake"], request | {"mode": "dynamo"})
        origin = inquiry.locate("accepts-invalid" if kind == "accepts-invalid" else "answer", 0)
    return origin
