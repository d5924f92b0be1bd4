"""The call under torch.compile with Inductor."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import shutil
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from ..compiling import Compiled, StoppedEarlyError, compile_failure
from ..graphs import Graphs
from ..subject import Mode, subject


def set_up_inductor() -> None:
    from torch._inductor import config

    config.compile_threads = 1
    config.fx_graph_cache = False  # it does not know when a kernel has been edited
    # conda's builds leave Sleef's vector functions to a library that compiled code does not link,
    # so that Inductor's probe for vector instructions fails, and it emits scalar code unsaid.
    for library in Path(sys.base_prefix, "lib").glob("libsleef.so.?"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
    config.cpp.vec_isa_ok = config.cpp.vec_isa_ok is not False


def absent_compiler() -> str | None:
    compiler = os.environ.get("CXX", "g++")
    return (
        None
        if shutil.which(compiler)
        else f"it needs a C++ compiler, and there is no {compiler} (set CXX)"
    )


def compile_once() -> str | None:
    from torch._inductor import config, cpu_vec_isa

    os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.environ["CONFORM_SCRATCH"]
    x = torch.ones(64, requires_grad=True)
    try:
        TorchInductor("dynamic")(torch.ops.aten.exp.default, [x], {}).sum().backward()
    except Exception:
        config.cpp.vec_isa_ok = False
        cpu_vec_isa.valid_vec_isa_list.cache_clear()
        TorchInductor("dynamic")(torch.ops.aten.exp.default, [x], {}).sum().backward()
    if config.cpp.vec_isa_ok and cpu_vec_isa.pick_vec_isa():
        return None
    return "Inductor cannot emit vector code here, so faults of that code are not looked for."


class Lowered(Compiled):
    """Generates the C++, and stops before it is built."""

    def compile(self, function: Any) -> Any:
        from torch._inductor.graph import GraphLowering

        def stop(graph: Any) -> None:
            graph.codegen()
            raise StoppedEarlyError

        set_up_inductor()
        stopping = mock.patch.object(GraphLowering, "compile_to_module", stop)
        return stopping(super().compile(function))


class Decomposed(Compiled):
    """Runs the graphs that Inductor would be given, in eager."""

    backend = "aot_eager_decomp_partition"


def compiler_for(mode: str) -> Compiled:
    return {"lowered": Lowered, "decomposed": Decomposed}.get(mode, TorchInductor)(mode)


@subject(
    "torch-inductor",
    all_dtypes=True,
    devices="real",
    usual_cases=252,
    compiles=True,
    autograd="backward",
    modes=[Mode("static"), Mode("dynamic", period=5)],
    cheaper_modes=[Mode("decomposed"), Mode("lowered")],
    obstacle=absent_compiler,
    prepare=compile_once,
    sort_error=compile_failure,
    run_many=Graphs(compiler_for, Lowered).run_many,
)
class TorchInductor(Compiled):
    def compile(self, function: Any) -> Any:
        set_up_inductor()
        return super().compile(function)
