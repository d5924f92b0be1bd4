"""The call under torch.compile with aot_eager: Dynamo, functionalization and AOT autograd."""

from __future__ import annotations

import functools

import torch

from .. import gpu
from ..compiling import Compiled, compile_failure, require_compiling
from ..graphs import Graphs
from ..subject import Mode, subject


@functools.cache
def compile_once() -> None:
    x = torch.ones(2, requires_grad=not gpu.would_start_threads())
    for mode in ("static", "dynamic"):
        TorchAot(mode)(torch.ops.aten.sin.default, [x], {})


def prepare_aot() -> None:
    require_compiling()
    compile_once()


@subject(
    "torch-aot",
    all_dtypes=True,
    devices="real",
    usual_cases=150,
    compiles=True,
    autograd="backward",
    modes=[Mode("static"), Mode("dynamic", period=4)],
    stages=["dynamo", "aot"],
    prepare=prepare_aot,
    sort_error=compile_failure,
    run_many=Graphs(lambda mode: TorchAot(mode)).run_many,
)
class TorchAot(Compiled):
    backend = "aot_eager"
