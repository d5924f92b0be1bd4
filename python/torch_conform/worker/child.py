"""A fork of the supervisor that runs calls, as it sees itself and as the supervisor sees it."""

from __future__ import annotations

import contextlib
import ctypes
import json
import mmap
import os
import resource
import signal
import socket
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

from . import heartbeat
from .errors import own_failure
from .loaded_files import LateFiles

Message = dict[str, Any]
Answer = Callable[[list[Message], Callable[[int], None]], Iterable[Message]]
PR_SET_PDEATHSIG = 1
KEPT_OUTPUT_BYTES = 1 << 15
LONGEST_LAST_WORDS = 300
#: The lines of a C++ stack trace, which follow the one that says what went wrong.
STACK_TRACE = ("frame #", "Exception raised from", "<omitting python frames>")
LARGEST_FILE_BYTES = 1 << 30
BUFFER_BYTES = 1 << 16
encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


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


def serve(channel: socket.socket, answer: Answer, late: LateFiles, place: memoryview) -> NoReturn:
    def now_at(index: int) -> None:
        place[0] = index

    heartbeat.beat = lambda: channel.send(b"\n")
    decode = json.JSONDecoder().raw_decode
    replies = channel.makefile("wb", BUFFER_BYTES)
    for line in channel.makefile("rb", BUFFER_BYTES):
        requests = decode(line.decode())[0]
        if isinstance(requests, dict):
            cap_memory(requests["memory_bytes"])
            continue
        left = len(requests)
        try:
            for reply in answer(requests, now_at):
                if left == 1 and (loaded := late.since_last_asked(requests[0]["op"])):
                    reply = reply | {"loaded": loaded}
                replies.write(f"{encode(reply)}\n".encode())
                left -= 1
        except Exception as error:
            replies.write(f"{encode(own_failure(error))}\n".encode() * left)
        replies.flush()
    os._exit(0)


def last_words(output: str) -> str:
    lines = (line.strip() for line in reversed(output.splitlines()))
    said = (line for line in lines if line and not line.startswith(STACK_TRACE))
    return next(said, "")[:LONGEST_LAST_WORDS]


class Child:
    def __init__(self, descriptor: int, answer: Answer, late: LateFiles, others: list[int]) -> None:
        """`others` are the supervisor's descriptors, which the child must not keep open."""
        # A pipe, of which only the end is kept, takes any amount of printing.
        self.output, its_output = os.pipe()
        os.set_blocking(self.output, False)
        self._last_output = b""
        # Which request of its list it is working on, in memory that outlives it.
        self._place = memoryview(mmap.mmap(-1, 4)).cast("i")
        supervisor = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.dup2(its_output, 2)
                for other in (*others, self.output, its_output):
                    os.close(other)
                confine(supervisor)
                serve(socket.socket(fileno=descriptor), answer, late, self._place)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        os.close(descriptor)
        os.close(its_output)

    def read_output(self) -> bool:
        """False once there will be no more."""
        with contextlib.suppress(BlockingIOError):
            more = os.read(self.output, BUFFER_BYTES)
            self._last_output = (self._last_output + more)[-KEPT_OUTPUT_BYTES:]
            return bool(more)
        return True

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
        self.read_output()
        number = 0 if death.si_code == os.CLD_EXITED else death.si_status
        how = f"exited with status {death.si_status}"
        return {
            "how": f"died of {signal.Signals(number).name}" if number else how,
            "signal": number,
            "place": self._place[0],
            "last_words": last_words(self._last_output.decode(errors="replace")),
        }
