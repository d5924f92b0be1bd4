"""A graph pass that inserts a broadcast, first without and then with new metadata."""

import torch
import torch_conform
from torch.export import Dim, ExportedProgram, export


class Scores(torch.nn.Module):
    def forward(self, rows: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return rows.sum(-1, keepdim=True).relu()


def add_bias(program: ExportedProgram, updates_metadata: bool) -> None:
    """Makes the program return its result plus its last input."""
    graph = program.graph
    bias = graph.find_nodes(op="placeholder")[-1]
    (output,) = graph.find_nodes(op="output")
    (result,) = output.all_input_nodes
    with graph.inserting_before(output):
        biased = graph.call_function(torch.ops.aten.add.Tensor, (result, bias))
    output.replace_input_with(result, biased)
    biased.meta = dict(result.meta)
    if updates_metadata:
        with result.meta["val"].fake_mode:
            biased.meta["val"] = result.meta["val"] + bias.meta["val"]


def main() -> None:
    inputs = torch.randn(3, 4), torch.randn(5)
    for updates_metadata in (False, True):
        program = export(Scores(), inputs, dynamic_shapes=({0: Dim("batch")}, {0: Dim("width")}))
        add_bias(program, updates_metadata)
        print(torch_conform.check_graph(program, inputs))


if __name__ == "__main__":
    main()
