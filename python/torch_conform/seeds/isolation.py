"""Runs work in forked children, as kernels crash and hang."""

from __future__ import annotations

import os
import pickle
import resource
import signal
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

ITEMS_PER_CHILD = 500
CPU_SECONDS_PER_ITEM = 10
MEMORY_BYTES = 8 << 30


def isolated_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result | None]:
    """`work` of each item, or None where it raises, hangs or kills the process."""
    results: list[Result | None] = []
    while len(results) < len(items):
        # An item may die of harm that an earlier one did: it fails only as the first of a child.
        results += _run_child(work, items[len(results) : len(results) + ITEMS_PER_CHILD]) or [None]
    return results


def _run_child(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result | None]:
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reader)
        _serve(work, items, os.fdopen(writer, "wb"))
    os.close(writer)
    results = []
    with os.fdopen(reader, "rb") as pipe:
        try:
            while True:
                results.append(pickle.load(pipe))
        except (EOFError, pickle.UnpicklingError):
            os.waitpid(child, 0)
    return results


def _serve(work: Callable[[Item], object], items: Sequence[Item], pipe: BinaryIO) -> NoReturn:
    try:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        for item in items:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_ITEM)
            try:
                result = work(item)
            except Exception:
                result = None
            pickle.dump(result, pipe)
            pipe.flush()
    finally:
        os._exit(0)
