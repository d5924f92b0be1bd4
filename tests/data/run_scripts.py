"""Runs each script in a fork of one process that has imported PyTorch, which takes seconds.

Prints a JSON list with the exit status and the output of each.
"""

import gc
import json
import os
import runpy
import sys
import tempfile

import torch
import torch._dynamo
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv


def run(script):
    with tempfile.TemporaryFile() as output:
        if os.fork() == 0:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            os._exit(exit_status(script))
        status = os.waitstatus_to_exitcode(os.wait()[1])
        output.seek(0)
        return status, output.read().decode()


def exit_status(script):
    """As the interpreter would end, less its slow clean-up."""
    try:
        try:
            runpy.run_path(script, run_name="__main__")
            return 0
        except Exception:
            sys.excepthook(*sys.exc_info())
            return 1
    except SystemExit as stop:
        return stop.code
    finally:
        sys.stdout.flush()


torch.set_num_threads(1)
with FakeTensorMode(shape_env=ShapeEnv()):  # the first call imports much more
    torch.ones(2) + 1
gc.freeze()
print(json.dumps([run(script) for script in sys.argv[1:]]))
