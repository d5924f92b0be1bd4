"""Runs the program on the operators of this very process, by lending it a fork as its worker."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import warnings
from typing import NoReturn

import torch

from .program import find_program
from .worker import gpu
from .worker.catalog import listing
from .worker.startup import warm_up
from .worker.supervisor import supervise


def become_supervisor(control: socket.socket) -> NoReturn:
    try:
        os.setpgid(0, 0)
        # What operators print must not reach a notebook's sockets or pytest's capture.
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115
        os.dup2(sys.stdout.fileno(), 1)
        # pytest's handler would print a stack for each crash that conform provokes.
        for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL):
            signal.signal(number, signal.SIG_DFL)
        # The threads of a pool are not forked along, and a kernel would wait for them forever.
        torch.set_num_threads(1)
        with control.makefile("rb") as lines:
            start = json.loads(lines.readline())
        supervise(control, start | {"imports": [], "subject_modules": []})
    finally:
        os._exit(1)


@functools.cache
def pay_once(may_compile: bool) -> None:
    """For what every fork would else do again."""
    warm_up()
    listing()
    if may_compile and not gpu.is_in_sight():
        # Not at the top: a worker that imports the API has this subject already.
        from .worker.subjects.torch_aot import compile_once

        # The worker will say why it cannot compile.
        with contextlib.suppress(Exception), gpu.before_a_fork():
            compile_once()


def run_program(arguments: list[str], may_compile: bool) -> subprocess.CompletedProcess[str]:
    ours, theirs = socket.socketpair()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pay_once(may_compile)
        pid = os.fork()
    if pid == 0:
        theirs.close()
        become_supervisor(ours)
    ours.close()
    try:
        worker = [f"--worker-fd={theirs.fileno()}", f"--python={sys.executable}"]
        return subprocess.run(
            [find_program(), *arguments, *worker],
            pass_fds=[theirs.fileno()],
            env=os.environ | {"CONFORM_PROGRAM": "conform", "CONFORM_PYTHON": sys.executable},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    finally:
        theirs.close()
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
