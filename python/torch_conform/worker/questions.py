"""Answers what the program asks about a finding, as text in the place of an outcome's message."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map

from .arguments import Spec
from .call_tree import noted
from .changes import changed_site, compare_with, files_of_build, has_same_kernel
from .checks import constants_met_by
from .child import Answer
from .descent import Descent
from .errors import Reply
from .loaded_files import libraries
from .origins import Inquiry
from .sides import Attempt
from .sources import digest_at
from .stages import locate_compiled, locate_in_program
from .steadiness import is_unsteady
from .subject import SUBJECTS

#: By the prefix that ATen gives their functions.
HOMES = {
    "linalg_": "torch.linalg",
    "special_": "torch.special",
    "fft_": "torch.fft",
}


class DispatchedError(Exception):
    pass


class Stopping(TorchDispatchMode):
    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        raise DispatchedError(op, tree_map(noted, (args, kwargs)))


def first_dispatch(function: Any, args: Any, kwargs: Any) -> str | None:
    with contextlib.suppress(Exception):
        try:
            with Stopping():  # type: ignore[no-untyped-call]
                function(*args, **kwargs)
        except DispatchedError as dispatched:
            return repr(dispatched)
    return None


def public_function(request: Spec) -> str:
    """One that makes the same call of the same arguments, if there is one. No kernel is run."""
    attempt = attempt_of("torch-cpu", "", request)
    op, live = attempt.operator, attempt.arguments
    name = op._schema.name.removeprefix("aten::")
    names = [f"{home}.{name}" for home in ("torch", "torch.nn.functional", "torch.Tensor")]
    names += [
        f"{home}.{name[len(start) :]}" for start, home in HOMES.items() if name.startswith(start)
    ]
    wanted = first_dispatch(op, live.args, live.kwargs)
    for path in names if wanted and op.namespace == "aten" and name[0] != "_" else ():
        function: Any = torch
        for part in path.split(".")[1:]:
            function = getattr(function, part, None)
        if first_dispatch(function, live.args, live.kwargs) == wanted:
            return path
    return ""


def origin_of(request: Spec, question: Spec) -> Any:
    subject = SUBJECTS[request["side"]]
    if subject.shares_graphs:
        return None  # a runtime's kernels are out of sight
    if "program" in request:
        origin = locate_in_program(subject, request, question)
    elif subject.stages:
        origin = locate_compiled(subject, request, question)
    else:
        origin = Inquiry(subject, request).locate(question["kind"], question["result"])
    return origin and origin | {"code": digest_at(origin["site"])}


def changed_function(request: Spec, question: Spec) -> Any:
    attempt = Attempt(SUBJECTS[request["side"]], request)
    attempt.make_inputs()
    if attempt.subject.compiles:
        torch._dynamo.reset()
    return changed_site(attempt.call, question["changed"], question["suspect"])


def attempt_of(side: str, mode: str, request: Spec) -> Attempt:
    forward = {key: value for key, value in request.items() if key != "incoming"}
    attempt = Attempt(SUBJECTS[side], forward | {"mode": mode})
    attempt.make_inputs()
    return attempt


def refusal_of_fake_kernel(request: Spec) -> Reply | None:
    attempt = attempt_of("torch-fake", "dynamo", request)
    if attempt.reply:
        return None
    attempt.call()
    if not isinstance(attempt.returned, Exception):
        return None
    attempt.describe()
    return attempt.reply if attempt.reply and attempt.reply["status"] == "rejected" else None


def constants_in_kernels(request: Spec) -> str:
    attempts = [attempt_of("torch-fake", "dynamo", request), attempt_of("torch-cpu", "", request)]
    return constants_met_by(*(one.call for one in attempts if not one.reply))


def ending_of(script: str) -> str:
    """By which of its names a script of reports/assets/brief.py.in has got to."""
    names: dict[str, Any] = {}
    torch._dynamo.reset()
    try:
        exec(script, names)
    except (Exception, SystemExit):
        return "differs" if "actual" in names else "raises" if "expected" in names else "invalid"
    return "agrees"


def reply_to(request: Spec) -> Reply:
    question = request["question"]
    if "script" in question:
        answer: Any = ending_of(question["script"])
    elif "refusal" in question:
        answer = refusal_of_fake_kernel(request)
    elif "unsteady" in question:
        answer = is_unsteady(lambda: attempt_of("torch-cpu", "", request))
    elif "constants" in question:
        answer = constants_in_kernels(request)
    elif "files" in question:
        answer = files_of_build()
    elif "libraries" in question:
        answer = sorted(libraries())
    elif "same_kernel_as" in question:
        is_eager = request["side"] == "torch-cpu" and "program" not in request
        answer = is_eager and has_same_kernel(request["op"], question["same_kernel_as"])
    elif "baseline" in question:
        answer = compare_with(question["baseline"], question["compiles"])
    elif "changed" in question:
        answer = changed_function(request, question)
    elif "kind" in question:
        answer = origin_of(request, question)
    else:
        answer = public_function(request)
    reply = {"status": "returned", "results": [], "message": json.dumps(answer)}
    return reply | {"spoils": True} if Descent.may_have_spoilt_the_process else reply


def with_questions(answer: Answer) -> Answer:
    def answer_either(requests: list[Spec], now_at: Callable[[int], None]) -> Iterable[Reply]:
        return map(reply_to, requests) if "question" in requests[0] else answer(requests, now_at)

    return answer_either
