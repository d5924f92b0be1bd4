"""torch.compile as a subject, backward passes, and all that Dynamo takes from a fake kernel."""

import json

import pytest
from conftest import DATA, run_scripts, tensor, write_cases

IMPORTS = ("--import", DATA / "compiled_ops.py", "--known", "none")


def replay_reported(conform, *names):
    paths = [DATA / "reported-compile" / f"{name}.json" for name in names]
    run = conform("replay", *paths, "--known", "none", "--jobs", 1)
    assert not [note for note in run.summary["notes"] if "vector" in note]
    for case in (json.loads(path.read_text()) for path in paths):
        assert run.findings(op=case["op"], kind=case["kind"]), case["op"]
    return run


def test_a_reported_bug_of_aot_autograd_shows_with_its_stage(conform):
    run = replay_reported(conform, "upsample-nearest2d-same-size-aot")
    assert run.findings(op="aten::upsample_nearest2d.vec")[0]["stage"] == "aot"


@pytest.mark.long
def test_reported_bugs_of_inductor_show_and_their_repros_fail(conform):
    run = replay_reported(conform, "avg-pool2d-ceil-backward", "index-add-source-rank")
    (gradient,) = run.findings(op="aten::avg_pool2d.default")
    assert "gradient of self" in gradient["message"] and gradient["modes"] == ["static", "dynamic"]
    assert run.repro(gradient).returncode == 1
    assert gradient["stage"] in ("decomposition", "lowering")
    assert gradient["origin"]["function"].endswith("avg_pool2d_backward")


def test_what_is_no_fault_of_a_compiler_is_no_finding(conform, tmp_path):
    ties = tensor(40, values=[5 if n in (3, 8, 32) else 0 for n in range(40)])
    half = tensor(20, dtype="bfloat16")
    near_the_edge = {"input": tensor(1, 1, 1, 65), "grid": tensor(1, 1, 1, 2, fill=-0.99999875)}
    near_the_edge |= {"interpolation_mode": 0, "padding_mode": 0, "align_corners": False}
    calls = [
        ("aten::argmax", {"self": ties}),
        ("aten::add.Tensor", {"self": half, "other": half | {"seed": 4}, "alpha": 0.3}),
        ("aten::add.out", {"self": half, "other": half, "out": tensor(0, dtype="bfloat16")}),
        ("aten::grid_sampler_2d", near_the_edge),
        ("aten::cat", {"tensors": [tensor(2, requires_grad=True)] * 2}),
        ("compiled::without_backward", {"x": tensor(3, requires_grad=True)}),
    ]
    run = conform("replay", write_cases(tmp_path, calls, subject="torch-inductor"), *IMPORTS)
    assert run.findings() == []
    assert run.entry("aten::argmax")["agreed"] == run.entry("aten::add.Tensor")["agreed"] == 1
    assert run.entry("aten::cat")["agreed"] == 1  # whose gradients are views of one tensor
    assert run.entry("aten::add.out")["no_verdict"] == {"fell-back": 1}
    assert run.entry("compiled::without_backward")["no_verdict"] == {"no-backward": 1}


def test_shared_graphs_find_faults_of_the_backward_pass_and_accuse_no_twin(conform):
    ops = ("--op", "compiled::squared*", "compiled::without_backward")
    run = conform(*IMPORTS, *ops, "--subject", "torch-aot", "--cases", 90, "--jobs", 1)
    serious = [one for one in run.findings() if one["severity"] != "low"]
    assert {(one["op"], one["kind"]) for one in serious} == {
        ("compiled::squared.default", "missing")
    }
    assert run.case(serious[0])["args"]["x"]["requires_grad"]
    assert run.entry("compiled::squared_ok")["agreed"] > 60


def test_a_kernel_that_compiles_itself_is_checked_on_many_sizes(conform):
    run = conform(*IMPORTS, "--op", "compiled::compiles_itself", "--subject", "torch-fake")
    assert run.status == 0 and run.entry("compiled::compiles_itself")["agreed"] > 200


def test_without_a_cpp_compiler_the_error_says_so(conform):
    run = conform("--op", "neg", "--subject", "torch-inductor", CXX="no-such-compiler")
    assert run.status == 2 and "needs a C++ compiler" in run.stderr


def test_a_compiler_that_is_turned_off_is_no_pass(conform):
    run = conform("--op", "neg", "--subject", "torch-aot", TORCHDYNAMO_DISABLE="1")
    assert run.status == 2 and "turned off" in run.stderr


def test_a_kernel_that_kills_eager_is_not_held_against_the_compiler(conform, tmp_path):
    cases = write_cases(tmp_path / "cases", [("repro::dies", {"x": tensor(2)})])
    run = conform("replay", cases, "--import", DATA / "repro_ops.py", "--subject", "torch-aot")
    assert [one["symptom"] for one in run.findings()] == ["the reference dies"]


TRUSTED = {
    "offset": ("torch-fake", "stride", {}),
    "conj": ("torch-fake", "dtype", {"dtype": "complex64"}),
    "tied": ("torch-fake", "size", {"values": [1, 0, 0]}),
    "unreturned": ("torch-fake", "rejects-valid", {}),
    "pointer": ("torch-fake", "missing", {}),
    "scalar": ("torch-symbolic", "rejects-valid", {}),
}


def test_all_that_dynamo_trusts_is_compared(conform, tmp_path):
    for name, (subject, _, more) in TRUSTED.items():
        args = {"x": tensor(3, **more)} | ({"n": 2} if name == "scalar" else {})
        write_cases(tmp_path / name, [(f"compiled::{name}", args)], subject=subject)
    transposed = [("compiled::tagged", {"x": tensor(2, 3, strides=[1, 2])})]
    write_cases(tmp_path / "tagged", transposed, subject="torch-fake")
    run = conform("replay", tmp_path, *IMPORTS)
    found = {one["op"][10:-8]: one for one in run.findings()}
    assert {name: one["kind"] for name, one in found.items()} == {
        name: kind for name, (_, kind, _) in TRUSTED.items()
    }
    assert found["unreturned"]["modes"] == ["dynamo"]
    assert found["offset"]["modes"] == ["dynamo", "graph pass"]
    assert run.entry("compiled::tagged")["agreed"] == 1
    for status, output in run_scripts(run.out / one["repro"] for one in found.values()):
        assert status == 1, output


def test_a_storage_offset_that_depends_on_data_is_no_finding(conform, tmp_path):
    args = {"self": tensor(4), "dim": 0, "start": tensor(dtype="int64", fill=1), "length": 2}
    cases = write_cases(tmp_path / "cases", [("aten::narrow.Tensor", args)], subject="torch-fake")
    run = conform("replay", cases, "--known", "none")
    assert run.entry("aten::narrow.Tensor")["compared"] == 1
    assert run.findings(kind="stride") == []


def test_the_attention_decomposition_has_other_strides_than_eager(conform):
    run = conform(
        "--op",
        "aten::_scaled_dot_product_flash_attention_for_cpu",
        "--subject",
        "torch-decomp",
        "--cases",
        30,
    )
    assert run.findings(kind="stride", known=True)
