"""check_pass."""

import os
import runpy

import pytest
import torch
from conftest import DATA
from torch_conform import assert_pass_conforms, check_pass

aten = torch.ops.aten
PASSES = runpy.run_path(str(DATA / "planted_passes.py"))["PASSES"]
FOUND = {
    "times_one": "dtype",
    "explicit_broadcast": "size",
    "relu_in_place": "value",
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.long] * (name != "times_one")) for name in FOUND]
)
def test_a_planted_mistake_is_found_and_its_repro_tells_it_from_the_twin(name):
    faulty, twin, ops = PASSES[name]
    result = check_pass(faulty, ops, seed=1)
    finding = result.findings[0]
    assert not result.passed and FOUND[name] in {one.kind for one in result.findings}
    assert (
        finding.calls <= 3
        and "# Before the pass" in finding.repro
        and "# After it" in finding.repro
    )
    exec(finding.repro, {"transform": twin})
    with pytest.raises(Exception, match="not close|not equal|do not match|after the pass"):
        exec(finding.repro, {"transform": faulty})


@pytest.mark.long
def test_a_pass_is_tried_on_the_operators_that_it_names():
    faulty, twin, _ = PASSES["cancel_permutes"]
    assert check_pass(faulty, seed=1).findings[0].calls == 2
    assert assert_pass_conforms(twin, programs=120).changed_by_op["aten::permute.default"] > 0


def test_a_law_that_fails_only_on_a_nan_is_found():
    def difference_as_zeros(module):
        for node in module.graph.find_nodes(op="call_function", target=aten.sub.Tensor):
            x, y = node.args
            if x is y and not node.kwargs and node.meta["val"].is_floating_point():
                node.target, node.args = aten.zeros_like.default, (x,)

    (finding, *_) = check_pass(difference_as_zeros, "aten::sub.Tensor", seed=1).findings
    assert finding.kind == "value" and "nan" in finding.message


def test_a_pass_that_never_fired_has_not_passed():
    with pytest.raises(AssertionError, match="changed 0 of 10 programs, so nothing was checked"):
        assert_pass_conforms(lambda module: None, "aten::neg.default", programs=10)


@pytest.mark.long
def test_what_a_pass_assumes_of_symbolic_sizes_shows_at_others():
    def mean_as_sum(module):
        for node in module.graph.find_nodes(op="call_function", target=aten.mean.default):
            x = node.args[0].meta["val"]
            count = x.numel() if isinstance(x.numel(), int) else x.numel().node.hint
            if x.dtype == torch.float32 and not node.kwargs and count:
                with module.graph.inserting_before(node):
                    total = module.graph.call_function(aten.sum.default, node.args)
                total.meta = dict(node.meta)
                node.target, node.args = aten.div.Tensor, (total, count)

    findings = check_pass(mean_as_sum, programs=300, calls=2).findings
    assert findings and all("'symbolic')" in one.repro for one in findings)


@pytest.mark.parametrize(
    ("ending", "kind"), [(os.abort, "crash"), (lambda: 1 / 0, "rejects-valid")]
)
def test_a_pass_that_raises_or_dies_is_a_finding(ending, kind):
    def transform(module):
        if module.graph.find_nodes(op="call_function", target=aten.neg.default):
            ending()

    (finding,) = check_pass(transform, programs=10).findings
    assert (finding.kind, finding.calls) == (kind, 1)


@torch.library.custom_op("passes::dies", mutates_args=())
def dies(x: torch.Tensor) -> torch.Tensor:
    return os.abort() if x.dim() == 2 else x.clone()


dies.register_fake(torch.empty_like)


def test_a_death_of_eager_is_told_and_not_held_against_the_pass():
    result = check_pass(lambda module: None, dies, programs=20, calls=2)
    assert not result.findings and "crash" in {one.kind for one in result.set_aside}
    assert "set_aside" in str(result)
