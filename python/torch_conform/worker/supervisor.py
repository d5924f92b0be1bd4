"""Imports PyTorch once, then forks a child for each job and tells how children died."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import importlib.util
import json
import logging
import os
import resource
import signal
import socket
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NoReturn

Message = dict[str, Any]
PR_SET_PDEATHSIG = 1
LAST_WORDS_BYTES = 300
LARGEST_FILE_BYTES = 1 << 30


def send(channel: socket.socket, message: Message) -> None:
    channel.sendall(json.dumps(message).encode() + b"\n")


def import_operators(target: str) -> None:
    import torch

    path = Path(target)
    if path.suffix not in (".py", ".so"):
        importlib.import_module(target)
    elif not path.is_file():
        raise FileNotFoundError("there is no such file")
    elif path.suffix == ".so":
        torch.ops.load_library(str(path.resolve()))
    else:
        name = f"_imported_{path.stem}" if path.stem in sys.modules else path.stem
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.path.insert(0, str(path.resolve().parent))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def last_line(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def prepare(imports: list[str], wanted: list[str]) -> Message:
    if importlib.util.find_spec("torch") is None:
        return {"absent": True}
    try:
        import torch

        from . import catalog, sides

        sides.warm_up()
    except Exception as error:
        return {"error": f"its PyTorch cannot be used: {last_line(error)}"}
    # The bootstrap left the working folder out, and --import may name a module in it.
    sys.path.insert(0, "")
    for target in imports:
        try:
            import_operators(target)
        except (Exception, SystemExit) as error:
            return {"error": f"--import {target} failed: {last_line(error)}"}
    unavailable = sides.unavailable()
    if "onnx" in wanted and "onnx" not in unavailable:
        try:
            sides.load_onnx()
        except Exception as error:
            unavailable["onnx"] = f"a trial export failed: {last_line(error)}"
    return {
        "torch": str(torch.__version__),
        "unavailable": unavailable,
        "operators": "\n".join(catalog.listing()),
    }


def confine(memory_bytes: int, supervisor: int) -> None:
    """Makes the child die with its parent, and caps what it may take beyond what it has."""
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != supervisor:
        os._exit(1)
    fields = Path("/proc/self/statm").read_text().split()
    in_use = int(fields[5]) * resource.getpagesize()
    for limit, value in (
        (resource.RLIMIT_DATA, in_use + memory_bytes),
        (resource.RLIMIT_FSIZE, LARGEST_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # the user's own limit is lower still
            resource.setrlimit(limit, (value, value))


def serve(channel: socket.socket, answer: Callable[[Message], Message]) -> NoReturn:
    own = os.getpid()
    for line in channel.makefile("rb"):
        reply = answer(json.loads(line))
        if os.getpid() != own:  # an operator forked, and this is the copy
            break
        send(channel, reply)
    os._exit(0)


def fork_child(descriptor: int, output: IO[bytes], control: socket.socket, memory: int) -> int:
    from .sides import answer

    supervisor = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            control.close()
            os.dup2(output.fileno(), 2)
            confine(memory, supervisor)
            serve(socket.socket(fileno=descriptor), answer)
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(descriptor)
    return pid


def reap(pid: int, output: IO[bytes], dying: bool) -> Message:
    """Ends the child and whatever it forked. One that is dying is left a moment to do so."""
    deadline = time.monotonic() + dying
    flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
    while time.monotonic() < deadline and os.waitid(os.P_PID, pid, flags) is None:
        time.sleep(0.001)
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with output:
        output.seek(max(0, output.seek(0, os.SEEK_END) - LAST_WORDS_BYTES))
        last_words = output.read().decode(errors="replace").strip().rpartition("\n")[2]
    how = f"exited with status {code}" if code >= 0 else f"died of {signal.Signals(-code).name}"
    return {"how": how, "last_words": last_words}


def supervise(control: socket.socket, start: Message) -> NoReturn:
    # A thread pool would not survive the fork, and every job has a core to itself.
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    warnings.simplefilter("ignore")
    logging.disable()
    gc.disable()
    ready = prepare(start["imports"], start["sides"])
    gc.freeze()  # else each child's first collection would copy every page
    gc.enable()
    outputs: dict[int, IO[bytes]] = {}
    with contextlib.suppress(ConnectionError):
        send(control, ready)
        while "torch" in ready:
            data, descriptors, _, _ = socket.recv_fds(control, 1024, 1)
            if not data:
                break
            if descriptors:
                output = tempfile.TemporaryFile()  # noqa: SIM115
                pid = fork_child(descriptors[0], output, control, start["memory_bytes"])
                outputs[pid] = output
                send(control, {"pid": pid})
            else:
                order = json.loads(data)
                send(control, reap(order["reap"], outputs.pop(order["reap"]), order["dying"]))
    for pid, left in outputs.items():
        reap(pid, left, dying=False)
    os._exit(0)
