"""The call under torch.compile with Inductor."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from .. import gpu
from ..compiling import Compiled, StoppedEarlyError, compile_failure, require_compiling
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
    require_compiling()
    call: Any = torch.ops.aten.exp.default, [torch.ones(64)], {}
    if gpu.would_start_threads():  # Inductor traces backward passes for its patterns
        Compiled("dynamic until decomposition")(*call)
        importlib.import_module("torch._inductor.compile_fx")
        return None

    def build_quickly() -> None:
        with QuicklyBuilt.running():
            QuicklyBuilt("dynamic")(*call)

    try:
        build_quickly()
    except Exception:
        config.cpp.vec_isa_ok = False
        cpu_vec_isa.valid_vec_isa_list.cache_clear()
        build_quickly()
    TorchInductor()(*call)
    if config.cpp.vec_isa_ok and cpu_vec_isa.pick_vec_isa():
        return None
    return "Inductor cannot emit vector code here, so faults of that code are not looked for."


class QuicklyBuilt(Compiled):
    """The same C++, which g++ builds up to three times as fast if it optimizes less. Only a fault
    that needs its optimizer is lost, and whatever is found is confirmed with Inductor's flags."""

    def compile(self, function: Any) -> Any:
        set_up_inductor()
        return super().compile(function)

    @staticmethod
    @contextlib.contextmanager
    def running() -> Iterator[None]:
        from torch._inductor.cpp_builder import CppBuilder

        usual = CppBuilder.get_command_line
        with mock.patch.object(CppBuilder, "get_command_line", lambda x: f"{usual(x)} -Og -g0 -w"):
            yield


class Lowered(QuicklyBuilt):
    """Generates the C++, and stops before it is built."""

    @staticmethod
    @contextlib.contextmanager
    def running() -> Iterator[None]:
        from torch._inductor.graph import GraphLowering

        def stop(graph: Any) -> None:
            graph.codegen()
            raise StoppedEarlyError

        with mock.patch.object(GraphLowering, "compile_to_module", stop):
            yield


def compiler_for(mode: str) -> Compiled:
    return (Lowered if mode == "lowered" else QuicklyBuilt)(mode)


@subject(
    "torch-inductor",
    all_dtypes=True,
    devices="real",
    usual_cases=150,
    compiles=True,
    autograd="backward",
    modes=[Mode("static"), Mode("dynamic", period=5)],
    cheaper_modes=[Mode("static until decomposition"), Mode("lowered")],
    stages=["dynamo", "aot", "decomposition", "lowering"],
    obstacle=absent_compiler,
    prepare=compile_once,
    sort_error=compile_failure,
    run_many=Graphs(compiler_for, Lowered).run_many,
)
class TorchInductor(Compiled):
    def compile(self, function: Any) -> Any:
        set_up_inductor()
        return super().compile(function)
