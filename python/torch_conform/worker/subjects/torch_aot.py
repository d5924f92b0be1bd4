"""The call under torch.compile with aot_eager: Dynamo, functionalization and AOT autograd."""

from __future__ import annotations

import torch

from ..compiling import Compiled, compile_failure, require_compiling
from ..graphs import Graphs
from ..subject import Mode, subject


def compile_once() -> None:
    require_compiling()
    x = torch.ones(2, requires_grad=True)
    for mode in ("static", "dynamic"):
        TorchAot(mode)(torch.ops.aten.sin.default, [x], {}).sum().backward()


@subject(
    "torch-aot",
    all_dtypes=True,
    devices="real",
    usual_cases=150,
    compiles=True,
    autograd="backward",
    modes=[Mode("static"), Mode("dynamic", period=4)],
    stages=["dynamo", "aot"],
    prepare=compile_once,
    sort_error=compile_failure,
    run_many=Graphs(lambda mode: TorchAot(mode)).run_many,
)
class TorchAot(Compiled):
    backend = "aot_eager"
