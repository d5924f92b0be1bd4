"""Names the code that is most likely at fault for a mismatch (docs/origins.md)."""

from __future__ import annotations

import contextlib
import itertools
import json
import mmap
import os
import signal
import traceback
from types import FrameType
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from .arguments import Spec, data_of
from .call_tree import Arguments, CallTree, Layout, Node, layouts_of, noted
from .descent import ASPECTS, Descent, aspect_of, maker_of
from .kernels import FALLBACK, WORKER, Site, dispatch_entry, holds_kernels, is_utility, site_in
from .sides import Attempt
from .subject import Subject

Origin = dict[str, Any]
MOST_FRAMES = 12
SECONDS_TO_DIE = 5


def frames_of(error: BaseException | None) -> list[tuple[FrameType, int]]:
    """From the outermost, and on through the exception that was being handled."""
    if not error:
        return []
    return [
        *traceback.walk_tb(error.__traceback__),
        *frames_of(error.__cause__ or error.__context__),
    ]


def traceback_of(frames: list[tuple[FrameType, int]]) -> list[Site]:
    sites = [(frame.f_code, line) for frame, line in frames]
    sites = [(code, line) for code, line in sites if not code.co_filename.startswith(WORKER)]
    kernels = [(code, line) for code, line in sites if holds_kernels(code.co_filename)]
    return [site_in(*one) for one in dict.fromkeys(kernels + sites[-1:])][-MOST_FRAMES:]


def origin_at(site: Site, op: Any, fault: str, is_shared: bool = False) -> Origin:
    """`fault` tells this one from the site's others. A shared site's do not depend on the input."""
    names = [one.name for one in op._schema.arguments]
    return {"site": site, "op": op.name(), "arguments": names, "fault": fault, "shared": is_shared}


def out_wrapper(node: Node) -> FrameType | None:
    """The decorator that copies a kernel's results to the `out` tensors."""
    frames = traceback.walk_stack(node.kernel_frame.f_back) if node.kernel_frame else ()
    own = itertools.takewhile(lambda one: not node.frame or one[0] is not node.frame.f_back, frames)
    return next((frame for frame, _ in own if "exact_dtype" in frame.f_code.co_freevars), None)


class ShowingCalls(TorchDispatchMode):
    """Has the calls within an eager composite pass through Python."""

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return op(*args, **(kwargs or {}))


class Inquiry:
    """Makes the call again, and looks into it."""

    def __init__(self, subject: Subject, request: Spec) -> None:
        self.attempt = Attempt(subject, request)
        self.attempt.make_inputs()
        live = self.attempt.arguments
        self.root = Node(
            [self.attempt.operator], tree_map(noted, Arguments(live.args, live.kwargs))
        )
        self.data = {
            noted(x).storage: data_of(live.specs[name]) for name, x in live.tensors.items()
        }
        self.key = "CPU" if subject.holds_data else "Meta"
        self.pins: list[tuple[Node, int | None]] = []

    def origin_in(self, node: Node, fault: str, line: int | None = None) -> Origin:
        op = node.ops[0]
        if not node.kernel:
            return origin_at(dispatch_entry(op, self.key), op, fault) | {"is_entry": True}
        line = line or (node.kernel_frame.f_lineno if node.kernel_frame else None)
        if node.kernel is FALLBACK:
            # It does not pass on a resize. All else that it gets wrong wants a fake kernel.
            site = site_in(FALLBACK, line)
            if op._schema.is_mutable and fault.startswith(("size", "stride")):
                return origin_at(site, op, "resize", is_shared=True)
            return origin_at(site, op, "missing") | {"is_entry": True}
        return origin_at(site_in(node.kernel, line), op, fault)

    def note_pin(self, node: Node, frame: FrameType) -> None:
        if frame.f_code.co_name == "_set_replacement" and frame.f_locals["tgt"].is_number:
            self.pins.append((node, node.kernel_frame.f_lineno if node.kernel_frame else None))

    def locate(self, kind: str, place: int) -> Origin:
        if kind == "hang":
            return self.origin_in(self.root, kind)
        if kind == "crash":
            return self.of_death()
        CallTree(self.note_pin).grow(self.root, self.attempt.call)
        returned = self.attempt.returned
        error = returned if isinstance(returned, Exception) else None
        frames = frames_of(error)
        descent = Descent(self.data, [frame for frame, _ in frames], str(error))
        if error:
            node, aspect, place = descent.of_error(self.root)
            if aspect == "error":
                return self.of_error(node, frames, kind) | {"traceback": traceback_of(frames)}
            origin = self.of_wrong_answer(descent, node, aspect, place)
            return origin | {"traceback": traceback_of(frames)}
        self.root.results = layouts_of(returned)
        if kind == "any":
            differing = ((one, at) for one in ASPECTS for at in descent.differences(self.root, one))
            kind, place = next(differing, (kind, place))
        if kind in ASPECTS:
            return self.of_wrong_answer(descent, *descent.of_wrong_answer(self.root, kind, place))
        if kind == "specializes" and self.pins:
            node, line = self.pins[0]
            return self.origin_in(node, f"{kind} {line}", line) | {"shared": True}
        if kind in ("accepts-invalid", "unimplemented") and not self.root.kernel:
            refusals = descent.eager(self.root) if self.root.children else [""]
            return self.origin_in(descent.of_lost_check(self.root, refusals[0]), kind)
        return self.origin_in(maker_of(self.root, place)[0], kind)

    def of_wrong_answer(self, descent: Descent, node: Node, aspect: str, place: int) -> Origin:
        origin = self.origin_in(node, f"{aspect} {place}")
        given = (node.kernel_results or [])[place : place + 1]
        if not given or not isinstance(given[0], Layout) or node.kernel is FALLBACK:
            return origin
        _, right = descent.differences(node, aspect).get(place, (None, None))
        outs = [x for x in tree_leaves(node.arguments.kwargs) if isinstance(x, Layout)]
        is_an_out = aspect_of("alias", node.results[place], outs)
        if (
            is_an_out
            and aspect_of(aspect, given[0], outs) == right
            and (wrapper := out_wrapper(node))
        ):
            return origin_at(site_in(wrapper.f_code, wrapper.f_lineno), node.ops[0], aspect, True)
        # Kernels that leave most of their work to one helper share its faults.
        for code, results, calls in node.helpers:
            if given[0] in results and 2 * calls > len(node.children):
                fault = f"{aspect} {results.index(given[0])}"
                return origin | {"helper": site_in(code), "fault": fault, "arguments": []}
        return origin

    def of_error(self, node: Node, frames: list[tuple[FrameType, int]], kind: str) -> Origin:
        """The line of the kernel is named, and the check that failed tells its faults apart."""
        stack = [frame for frame, _ in frames]
        refusing = [stack.index(one.frame) for one in node.children if one.frame in stack]
        own = frames[
            stack.index(node.frame) if node.frame in stack else 0 : min(refusing, default=None)
        ]
        checks = [
            site_in(frame.f_code, line)
            for frame, line in own
            if holds_kernels(frame.f_code.co_filename) and not is_utility(frame.f_code.co_filename)
        ]
        lines = dict(own)
        if node.kernel is FALLBACK:
            return self.origin_in(node, "error")
        if node.kernel_frame in lines:
            origin = self.origin_in(node, "error", lines[node.kernel_frame])
        elif node.kernel_frame and checks:  # it had returned to its decorators
            origin = origin_at(checks[-1], node.ops[0], "error")
        else:
            return self.origin_in(node, "missing" if kind == "missing" else "error")
        return origin | {"check": checks[-1] if checks else None, "shared": True}

    def of_death(self) -> Origin:
        """A fork makes the call, and leaves word of each kernel that it enters."""
        word = mmap.mmap(-1, 1 << 16)
        last: list[Any] = []

        def leave_word(node: Node, frame: FrameType | None = None) -> None:
            if last != [id(node), node.kernel]:
                last[:] = id(node), node.kernel
                word.seek(0)
                word.write(json.dumps(self.origin_in(node, "crash")).encode() + b"\n")

        leave_word(self.root)
        if (child := os.fork()) == 0:
            try:
                signal.alarm(SECONDS_TO_DIE)
                mode: Any = ShowingCalls if self.key == "CPU" else contextlib.nullcontext
                with mode():
                    CallTree(leave_word).grow(self.root, self.attempt.call)
                leave_word(self.root)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        word.seek(0)
        origin: Origin = json.loads(word.readline())
        return origin
