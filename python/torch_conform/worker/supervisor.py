"""Forks a child for each job from one process that has PyTorch, and tells how children died."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import gc
import logging
import os
import re
import selectors
import socket
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from .child import Answer, Child, encode
from .loaded_files import LateFiles
from .startup import Message, prepare

#: MADV_COLLAPSE, which a Linux before 6.1 refuses to no harm.
COLLAPSE = 25
#: It costs as much as thirty forks save, and the supervisor's own writes undo it little by little.
FORKS_BEFORE_A_GATHERING = 40
FORKS_FOR_A_GATHERING = 2000


def send(channel: socket.socket, message: Message) -> None:
    channel.sendall(encode(message).encode() + b"\n")


def gather_into_huge_pages() -> None:
    """Most of a fork's cost is in copying page tables, and in tearing them down."""
    maps = Path("/proc/self/maps").read_text(errors="replace")
    for bounds in re.findall(r"^(\w+)-(\w+) rw-p \w+ 00:00 0", maps, re.MULTILINE):
        start, end = (int(bound, 16) for bound in bounds)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), COLLAPSE)


def keep_children(control: socket.socket, answer: Answer) -> None:
    """Until `control` closes. A child lives until its keeper socket closes, or asks how it died."""
    children: dict[int, Child] = {}
    killed: list[int] = []
    late = LateFiles()
    forks = 0
    selector = selectors.PollSelector()
    selector.register(control, selectors.EVENT_READ)
    try:
        while True:
            # Output last, lest a child that never stops printing starve the rest.
            key = min((key for key, _ in selector.select()), key=lambda key: bool(key.data))
            if key.data:
                if not key.data.read_output():
                    selector.unregister(key.fd)
                continue
            if key.fileobj is control:
                data, descriptors, _, _ = socket.recv_fds(control, 1, 2)
                if not data:
                    return
                channel, keeper = descriptors
                if (forks := forks + 1) % FORKS_FOR_A_GATHERING == FORKS_BEFORE_A_GATHERING:
                    gather_into_huge_pages()
                others = [control.fileno(), keeper, *children]
                others += [child.output for child in children.values()]
                child = children[keeper] = Child(channel, answer, late, others)
                selector.register(keeper, selectors.EVENT_READ)
                selector.register(child.output, selectors.EVENT_READ, child)
                with contextlib.suppress(ConnectionError):
                    os.write(keeper, b'{"pid": %d}\n' % child.pid)
                continue
            selector.unregister(key.fd)
            child = children.pop(key.fd)
            with contextlib.suppress(ConnectionError), socket.socket(fileno=key.fd) as asking:
                if asking.recv(1):
                    send(asking, child.cause_of_death())
            child.kill()
            with contextlib.suppress(KeyError):
                selector.unregister(child.output)
            os.close(child.output)
            # Freeing a child's memory takes milliseconds, which nobody should wait for.
            killed = [pid for pid in (*killed, child.pid) if not os.waitpid(pid, os.WNOHANG)[0]]
    finally:
        for child in children.values():
            child.kill()


@contextlib.contextmanager
def dying_with(control: socket.socket) -> Iterator[None]:
    """An import can hang, and must not outlive the program. SIGIO kills when the socket closes."""
    flags = fcntl.fcntl(control, fcntl.F_GETFL)
    fcntl.fcntl(control, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(control, fcntl.F_SETFL, flags | os.O_ASYNC)
    with contextlib.suppress(BlockingIOError):
        control.recv(1, socket.MSG_DONTWAIT)
        os._exit(0)
    yield
    fcntl.fcntl(control, fcntl.F_SETFL, flags)


def supervise(control: socket.socket, start: Message) -> NoReturn:
    # A thread pool would not survive the fork, and every job has a core to itself.
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    # Each symbolic call makes symbols of the same names, and its time goes into reasoning on them.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "20000")
    warnings.simplefilter("ignore")
    logging.disable()
    gc.disable()
    with dying_with(control):
        ready = prepare(start)
    with contextlib.suppress(ConnectionError):
        send(control, ready)
        if "torch" in ready:
            from .kernels import registered_kernels
            from .questions import with_questions
            from .sides import answer
            from .trail import traced

            registered_kernels()
            chosen = with_questions(traced(answer) if start["traces"] else answer)
            gc.freeze()  # else each child's first collection would copy every page
            gc.set_threshold(20_000)
            gc.enable()
            keep_children(control, chosen)
    os._exit(0)
