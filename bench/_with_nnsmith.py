"""Has NNSmith make programs of five calls, and runs them under Inductor, for so many seconds."""

from __future__ import annotations

import contextlib
import itertools
import sys
import time

import torch
from nnsmith.graph_gen import model_gen
from nnsmith.materialize import Model
from nnsmith.narrow_spec import auto_opset
from torch.fx.experimental.proxy_tensor import make_fx
from torch_conform.worker.subjects.torch_inductor import set_up_inductor


def main() -> None:
    torch.set_num_threads(1)
    set_up_inductor()
    kind = Model.init("torch", backend_target="cpu")
    kind.add_seed_setter()
    operators = auto_opset(kind)  # which a user finds once, and so is not timed
    from _inductor_branches import log

    end = time.monotonic() + float(sys.argv[1])
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        with contextlib.suppress(Exception):
            graph = model_gen(
                opset=operators, method="symbolic-cinit", seed=seed, max_nodes=5
            ).make_concrete()
            model = kind.from_gir(graph)
            model.refine_weights()
            inputs = {name: torch.from_numpy(x) for name, x in model.make_oracle().input.items()}
            torch._dynamo.reset()
            # This release has no back end for torch.compile, and its models are interpreters.
            traced = make_fx(model.native_model, _error_on_data_dependent_ops=False)(
                *inputs.values()
            )
            torch.compile(traced, fullgraph=True)(*inputs.values())
            log(f"calls {graph.n_compute_inst()} {seed}")


if __name__ == "__main__":
    main()
