import runpy

import pytest
import torch
from conftest import ROOT
from torch.export import Dim, export
from torch.fx.experimental.proxy_tensor import make_fx
from torch_conform import check_graph


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.convolution, self.norm = torch.nn.Conv2d(3, 4, 3), torch.nn.BatchNorm2d(4)

    def forward(self, images, *, scale):
        features = self.norm(self.convolution(images)).flatten(1) * scale
        return features.max(1), (features > 0).nonzero().sum(1)


def traced(function, *inputs):
    return make_fx(function, tracing_mode="symbolic")(*inputs)


def node_named(graph, name):
    return next(node for node in graph.graph.nodes if node.name == name)


def kinds(result):
    return [(finding.node, finding.kind) for finding in result.findings]


def test_a_true_program_passes_at_several_sizes_and_is_left_as_it_was():
    inputs, kwargs = (torch.randn(2, 3, 5, 5),), {"scale": torch.ones(())}
    program = export(
        Model(), inputs, kwargs, dynamic_shapes={"images": {0: Dim("batch", max=9)}, "scale": None}
    )
    result = check_graph(program, inputs, kwargs)
    assert result.passed and not result.notes, result
    batches = [size for sizes in result.sizes for size in sizes.values()]
    assert len(set(batches)) == 3 and max(batches) <= 9
    assert program.state_dict["norm.running_mean"].eq(0).all()


def test_the_example_names_the_node_of_a_stale_broadcast(capsys):
    runpy.run_path(str(ROOT / "examples/graph_pass/add_bias.py"), run_name="__main__")
    stale, updated = capsys.readouterr().out.splitlines()
    assert stale.startswith("size: node add_tensor ") and stale.endswith("but they are [3, 5]")
    assert updated == "the metadata of every node holds"


def test_a_size_that_is_right_only_by_chance_is_symbolic():
    x = torch.randn(2, 5)
    graph = traced(lambda x: torch.cat([x, x]).sin(), x)
    size = node_named(graph, "cat").meta["val"].shape[0] // 2
    with (value := node_named(graph, "cat").meta["val"]).fake_mode:
        node_named(graph, "cat").meta["val"] = value.new_empty(size + 2, value.shape[1])
    assert kinds(check_graph(graph, [x])) == [("cat", "symbolic")]


def test_only_the_first_of_the_nodes_that_a_change_outdates_is_named():
    x = torch.randn(3, 4)
    graph = traced(lambda x: x.sin().cos().exp(), x)
    node_named(graph, "sin").target = torch.ops.aten.signbit.default
    assert kinds(check_graph(graph, [x])) == [("sin", "dtype")]
    node_named(graph, "sin").target = torch.ops.aten.sin.default
    del node_named(graph, "cos").meta["val"]
    assert kinds(check_graph(graph, [x])) == [("cos", "missing")]


def test_wrong_strides_and_a_node_that_raises():
    x = torch.randn(3, 4)
    graph = traced(lambda x: x.t().clone(), x)
    node_named(graph, "clone").kwargs = {"memory_format": torch.contiguous_format}
    assert kinds(check_graph(graph, [x])) == [("clone", "stride")]
    node_named(graph, "clone").kwargs = {"memory_format": torch.channels_last}
    assert kinds(check_graph(graph, [x])) == [("clone", "crash")]


def test_a_graph_of_dynamo_is_checked_by_its_example_values():
    results = []

    def backend(graph, example_inputs):
        results.append(check_graph(graph, [x]))
        return graph

    x = torch.randn(3, 4)
    torch.compile(
        lambda x: (x * 2).unsqueeze_(0).reshape(x.shape[0] * 2, -1), backend=backend, dynamic=True
    )(x)
    assert results[0].passed and len(results[0].sizes) > 1, results[0]


def test_inputs_that_the_graph_was_not_traced_for_are_refused():
    graph = traced(torch.sin, torch.randn(3, 4))
    with pytest.raises(ValueError, match="does not fit the graph"):
        check_graph(graph, [torch.randn(3)])


def spoil(module, target):
    for node in module.graph.find_nodes(op="call_function", target=target):
        node.meta["val"] = torch.empty(7)


def test_subgraphs_are_entered_and_the_branch_not_taken_too():
    class Model(torch.nn.Module):
        def forward(self, x):
            with torch.autocast("cpu", dtype=torch.bfloat16):
                y = (x @ x).relu()
            return y, torch.cond(x.sum() > 0, torch.cos, torch.sin, [x])

    x = torch.ones(4, 4)
    program = torch.export.export(Model(), (x,))
    result = check_graph(program, (x,))
    assert result.passed and not result.notes
    for inner in program.graph_module.children():
        spoil(inner, torch.ops.aten.relu.default)
        spoil(inner, torch.ops.aten.sin.default)
    findings = check_graph(program, (x,)).findings
    assert sorted(one.node for one in findings if one.subgraph) == ["relu", "sin"]


def test_repeats_are_folded_and_the_case_of_a_node_is_written(conform, tmp_path):
    x = torch.ones(2, 3)
    module = make_fx(lambda x: (x.neg(), x.t().neg()), tracing_mode="fake")(x)
    spoil(module, torch.ops.aten.neg.default)
    (finding,) = check_graph(module, [x], out=tmp_path).findings
    assert (finding.node, finding.repeats, finding.fault) == ("neg", ("neg_1",), "graph")
    assert conform("replay", tmp_path / "neg.json", "--no-torch").entry("aten::neg")["agreed"] == 1


def test_a_known_fault_of_a_fake_kernel_is_not_the_graphs():
    inputs = torch.ones(2, 1), torch.ones(2, 1, 1).as_strided([2, 1, 1], [1, 2, 2])
    module = make_fx(lambda x, y: torch.rsub(x, y, alpha=2), tracing_mode="fake")(*inputs)
    result = check_graph(module, inputs)
    (finding,) = result.findings
    assert result.passed and (finding.kind, finding.fault, finding.known) == (
        "stride",
        "fake kernel",
        True,
    )
    assert not check_graph(module, inputs, known="none").passed
