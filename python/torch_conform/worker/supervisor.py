"""Forks a child for each job from one process that has PyTorch, and tells how children died."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import gc
import json
import logging
import os
import resource
import selectors
import signal
import socket
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from .startup import Message, prepare

Answer = Callable[[list[Message]], Iterable[Message]]
PR_SET_PDEATHSIG = 1
LAST_WORDS_BYTES = 300
LARGEST_FILE_BYTES = 1 << 30
BUFFER_BYTES = 1 << 16
encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def send(channel: socket.socket, message: Message) -> None:
    channel.sendall(encode(message).encode() + b"\n")


def set_limit(limit: int, value: int) -> None:
    most = resource.getrlimit(limit)[1]
    resource.setrlimit(limit, (value if most < 0 else min(value, most), most))


def cap_memory(allowance: int) -> None:
    """Beyond what the process has."""
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    set_limit(resource.RLIMIT_DATA, pages * resource.getpagesize() + allowance)


def confine(supervisor: int) -> None:
    """Makes the child die with its parent, and keeps it from filling the disk."""
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != supervisor:
        os._exit(1)
    set_limit(resource.RLIMIT_FSIZE, LARGEST_FILE_BYTES)
    set_limit(resource.RLIMIT_CORE, 0)


def serve(channel: socket.socket, answer: Answer) -> NoReturn:
    own = os.getpid()
    decode = json.JSONDecoder().raw_decode
    replies = channel.makefile("wb", BUFFER_BYTES)
    for line in channel.makefile("rb", BUFFER_BYTES):
        requests = decode(line.decode())[0]
        if isinstance(requests, dict):
            cap_memory(requests["memory_bytes"])
            continue
        for reply in answer(requests):
            if os.getpid() != own:  # an operator forked, and this is the copy
                os._exit(0)
            replies.write(f"{encode(reply)}\n".encode())
        replies.flush()
    os._exit(0)


class Child:
    def __init__(self, descriptor: int, answer: Answer, others: list[int]) -> None:
        """`others` are the supervisor's descriptors, which the child must not keep open."""
        self.output = tempfile.TemporaryFile()  # noqa: SIM115
        supervisor = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for other in others:
                    os.close(other)
                os.dup2(self.output.fileno(), 2)
                confine(supervisor)
                serve(socket.socket(fileno=descriptor), answer)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        os.close(descriptor)

    def kill(self) -> None:
        """Along with whatever it forked."""
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError):
                kill(self.pid, signal.SIGKILL)

    def cause_of_death(self) -> Message:
        deadline = time.monotonic() + 1
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        while time.monotonic() < deadline and os.waitid(os.P_PID, self.pid, flags) is None:
            time.sleep(0.001)
        self.kill()
        death = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        assert death
        self.output.seek(max(0, self.output.seek(0, os.SEEK_END) - LAST_WORDS_BYTES))
        last_words = self.output.read().decode(errors="replace").strip().rpartition("\n")[2]
        if death.si_code == os.CLD_EXITED:
            return {"how": f"exited with status {death.si_status}", "last_words": last_words}
        return {"how": f"died of {signal.Signals(death.si_status).name}", "last_words": last_words}


def keep_children(control: socket.socket, answer: Answer) -> None:
    """Until `control` closes. A child lives until its keeper socket closes, or asks how it died."""
    children: dict[int, Child] = {}
    killed: list[int] = []
    selector = selectors.PollSelector()
    selector.register(control, selectors.EVENT_READ)
    try:
        while True:
            key, _ = selector.select()[0]
            if key.fileobj is control:
                data, descriptors, _, _ = socket.recv_fds(control, 1, 2)
                if not data:
                    return
                channel, keeper = descriptors
                others = [control.fileno(), keeper, *children]
                children[keeper] = Child(channel, answer, others)
                selector.register(keeper, selectors.EVENT_READ)
                with contextlib.suppress(ConnectionError):
                    os.write(keeper, b'{"pid": %d}\n' % children[keeper].pid)
                continue
            selector.unregister(key.fd)
            child = children.pop(key.fd)
            with contextlib.suppress(ConnectionError), socket.socket(fileno=key.fd) as asking:
                if asking.recv(1):
                    send(asking, child.cause_of_death())
            child.kill()
            child.output.close()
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
        ready = prepare(start["imports"], start["sides"])
    with contextlib.suppress(ConnectionError):
        send(control, ready)
        if "torch" in ready:
            from .sides import answer
            from .trail import traced

            chosen = traced(answer) if start["traces"] else answer
            gc.freeze()  # else each child's first collection would copy every page
            gc.set_threshold(20_000)
            gc.enable()
            keep_children(control, chosen)
    os._exit(0)
