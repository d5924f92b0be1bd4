"""Descends a tree of calls to the first that differs from eager and explains the rest."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import FrameType
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from .arguments import seeded
from .call_tree import Layout, Node, layouts_of

ASPECTS = ("size", "dtype", "stride", "alias")
MOST_ELEMENTS = 1 << 24


def aspect_of(aspect: str, result: Any, arguments: Any) -> Any:
    if not isinstance(result, Layout):
        return result is None if aspect == "size" else None
    if aspect == "size":
        return result.sizes
    if aspect == "dtype":
        return result.dtype, result.flags
    if 0 in result.sizes or None in result.sizes:
        return None
    if aspect == "alias":
        return any(result.storage == x.storage for x in arguments if isinstance(x, Layout))
    return [
        n for n, size in zip(result.strides, result.sizes, strict=True) if size > 1
    ], result.offset


class Descent:
    #: A kernel may have overrun the data that was made up for an inner call.
    may_have_spoilt_the_process = False

    def __init__(self, data: dict[int, bytes], raised_in: list[FrameType], error: str) -> None:
        """`data` is that of the inputs, by storage. The rest is of the subject's exception."""
        self.data = data
        self.raised_in = raised_in
        self.error = error
        self._eager: dict[int, Any] = {}

    def real_arguments(self, node: Node) -> Any:
        @functools.cache
        def storage(key: int, dtype: torch.dtype) -> torch.Tensor:
            if self.data.get(key):
                return torch.frombuffer(bytearray(self.data[key]), dtype=dtype).clone()
            # Zero is the one index that is always in range.
            length = max(end_of(x) for x in layouts if x.storage == key)
            values = seeded(min(length, MOST_ELEMENTS), 0, dtype)
            return values if dtype.is_floating_point or dtype.is_complex else values.zero_()

        def end_of(x: Layout) -> int:
            spans = ((size - 1) * n for size, n in zip(x.sizes, x.strides, strict=True))
            return int(x.offset + (0 if 0 in x.sizes else 1 + sum(spans)))

        @functools.cache
        def real(x: Layout) -> torch.Tensor:
            tensor = storage(x.storage, x.dtype).as_strided(x.sizes, x.strides, x.offset)
            return tensor.conj() if x.flags[0] else tensor

        layouts = [x for x in tree_leaves(node.arguments) if isinstance(x, Layout)]
        return tree_map(lambda x: real(x) if isinstance(x, Layout) else x, node.arguments)

    def eager(self, node: Node) -> Any:
        """The layouts of eager's results and arguments, or what it raises."""
        if id(node) not in self._eager:
            errors = []
            Descent.may_have_spoilt_the_process |= node.frame is not None
            for op in node.ops:
                try:
                    args, kwargs = self.real_arguments(node)
                    before = layouts_of((args, kwargs))
                    self._eager[id(node)] = layouts_of(op(*args, **kwargs)), before
                    node.ops = [op]
                    break
                except Exception as error:
                    errors.append(str(error))
            self._eager.setdefault(id(node), errors)
        return self._eager[id(node)]

    def returns_in_eager(self, node: Node) -> bool:
        return isinstance(self.eager(node), tuple)

    def has_raised(self, node: Node) -> bool:
        return node.frame in self.raised_in

    def differences(self, node: Node, aspect: str) -> dict[int, tuple[Any, Any]]:
        """The wrong and the right value, by the result's place."""
        # To the profiler, an exception that is caught looks like a result of None.
        was_caught = node.frame and node.results == [None]
        if was_caught or self.has_raised(node) or not self.returns_in_eager(node):
            return {}
        results, before = self.eager(node)
        ours = [aspect_of(aspect, x, tree_leaves(node.arguments)) for x in node.results]
        theirs = [aspect_of(aspect, x, before) for x in results]
        if len(ours) != len(theirs):
            return {0: (len(ours), len(theirs))} if aspect == "size" else {}
        return {
            place: (wrong, right)
            for place, (wrong, right) in enumerate(zip(ours, theirs, strict=True))
            if wrong is not None
            and not (fits(wrong, right) if aspect == "size" else wrong == right)
        }

    def parts(self, node: Node) -> Iterator[Node]:
        """Its calls. One that eager cannot be asked about is followed by its own."""
        for child in node.children:
            yield child
            if not self.has_raised(child) and not self.returns_in_eager(child):
                yield from self.parts(child)

    def of_wrong_answer(self, node: Node, aspect: str, place: int) -> tuple[Node, str, int]:
        pair = self.differences(node, aspect).get(place)
        # Eager runs the same code for a composite, so any difference within it may be the cause.
        aspects = [aspect] if node.kernel else [aspect, *ASPECTS]
        # Kernels often call what gives other strides than eager's, and then make up for it.
        needs_the_same = node.kernel and aspect in ("stride", "alias")
        for tried in aspects:
            for child in self.parts(node):
                for at, its_pair in self.differences(child, tried).items():
                    if its_pair == pair or not needs_the_same:
                        return self.of_wrong_answer(child, tried, at)
        return node, aspect, place

    def of_error(self, node: Node) -> tuple[Node, str, int]:
        for child in node.children:
            if self.has_raised(child) and self.returns_in_eager(child):
                return self.of_error(child)
        is_about_layout = any(word in self.error for word in ("stride", "contiguous"))
        for aspect in ASPECTS[: 3 if is_about_layout else 2]:
            for child in self.parts(node):
                for place in self.differences(child, aspect):
                    return self.of_wrong_answer(child, aspect, place)
        # Eager takes what a composite passes on, though perhaps not with the data made up here.
        for child in filter(self.has_raised, [] if node.kernel else node.children):
            return self.of_error(child)
        return node, "error", 0

    def of_lost_check(self, node: Node, refusal: str) -> Node:
        """The call within composites that eager refuses in the same words."""
        for child in [] if node.kernel else node.children:
            if not self.returns_in_eager(child) and refusal in self.eager(child):
                return self.of_lost_check(child, refusal)
        return node


def fits(declared: Any, sizes: Any) -> bool:
    if not isinstance(declared, tuple) or not isinstance(sizes, tuple):
        return bool(declared == sizes)
    pairs = zip(declared, sizes, strict=False)
    return len(declared) == len(sizes) and all(size in (None, real) for size, real in pairs)


def maker_of(node: Node, place: int) -> tuple[Node, int]:
    """The call whose result composites have only passed on."""
    for child in reversed([] if node.kernel else node.children):
        if node.results[place : place + 1] and node.results[place] in child.results:
            return maker_of(child, child.results.index(node.results[place]))
    return node, place
