"""Runtimes and devices as subjects."""

import pytest
from conftest import DATA, cpp_library, run_scripts, tensor, write_cases

RUNTIMES = ("--import", DATA / "runtime_subjects.py")


def test_a_planted_dtype_mistake_is_the_only_finding_and_shows_in_the_table(conform):
    run = conform(*RUNTIMES, "--subject", "widens", "--op", "abs.default", "neg.default")
    (finding,) = run.findings()
    assert (finding["op"], finding["kind"]) == ("aten::abs.default", "dtype")
    assert run.repro(finding).returncode == 1
    dtypes = run.entry("aten::abs")["dtypes"]
    assert [name for name in dtypes if dtypes[name]["failed"]] == ["float16"]
    assert dtypes["float32"]["passed"] > 0
    assert "1 failed, 0 declined" in (run.out / "report.html").read_text()


def test_a_subject_that_dies_hangs_or_returns_no_tensor_gets_a_finding(conform, tmp_path):
    calls = [(f"aten::{op}", {"self": tensor(2)}) for op in ("neg", "abs", "sin", "cos")]
    flags = ("--subject", "unruly", "--call-timeout", "1s")
    run = conform("replay", write_cases(tmp_path / "cases", calls), *RUNTIMES, *flags)
    messages = {one["op"][6:9]: one["message"] for one in run.findings()}
    assert run.status == 1 and "SIGABRT" in messages["neg"] and "hung" in messages["abs"]
    assert "ndarray" in messages["sin"] and "done" in messages["cos"]


def test_a_runtime_builds_many_calls_at_once(conform, tmp_path):
    log = tmp_path / "builds"
    flags = ("--subject", "traced", "--op", "sub.Tensor", "--dtype", "int16", "--dtype", "float32")
    run = conform(*RUNTIMES, *flags, BUILD_LOG=str(log))
    findings = run.findings(severity="high")
    assert findings and all("dtype" in " ".join(one["needs"]) for one in findings)
    assert max(map(int, log.read_text().split())) >= 8
    assert run.repro(findings[0]).returncode == 1


def test_any_device_is_a_subject_by_its_name(conform, tmp_path):
    library = cpp_library(DATA / "toy_device.cc", tmp_path / "toy.so")
    (tmp_path / "toy.py").write_text(
        f"import types, torch\ntorch.ops.load_library({str(library)!r})\n"
        "torch.utils.rename_privateuse1_backend('toy')\n"
        "torch._register_device_module('toy', types.ModuleType('toy'))\n"
    )
    flags = ("--import", tmp_path / "toy.py", "--op", "neg.default", "abs.default", "--cases", 150)
    run = conform(*flags, "--subject", "torch-toy", "--dtype", "int16", "--dtype", "float32")
    (finding,) = run.findings(kind="value")
    assert finding["op"] == "aten::neg.default" and run.repro(finding).returncode == 1
    assert run.entry("aten::abs")["agreed"] > 50


def test_a_device_that_is_not_here_is_an_error(conform):
    run = conform("--op", "neg.default", "--subject", "torch-mps")
    assert run.status == 2 and "sees no mps device" in run.stderr


def test_a_product_over_nothing_is_reached_from_the_name(conform):
    pytest.importorskip("executorch")
    run = conform("--op", "aten::bmm.default", "--subject", "executorch", "--dtype", "float32")
    (finding,) = run.findings(kind="value")
    assert "empty" in finding["needs"]
    assert "executorch version: " in (run.out / finding["case"]).with_name("bug.md").read_text()


def test_a_runtime_may_round_a_scalar_otherwise_but_not_narrow_one(conform):
    pytest.importorskip("executorch")
    ops = ("--op", "leaky_relu.default", "pow.Scalar", "--subject", "executorch")
    halves = conform(*ops, "--dtype", "float16").findings(kind="value")
    assert len({one["op"] for one in halves}) == 2
    assert {one["severity"] for one in halves} == {"low"}
    doubles = conform("--op", "remainder.Scalar", "--subject", "executorch", "--dtype", "float64")
    assert doubles.findings(kind="value", severity="high")


def test_the_ordinary_case_of_a_wrong_value_shows_more_than_a_rounding_if_any_does(conform):
    flags = ("--op", "sum.default", "cos.default", "--dtype", "float16", "--cases", 300)
    run = conform(*RUNTIMES, "--subject", "sloppy", *flags)
    are_slight = {one["op"]: "last-digits" in one["oddities"] for one in run.findings(kind="value")}
    assert are_slight == {"aten::sum.default": False, "aten::cos.default": True}
    (finding,) = run.findings(op="aten::cos.default")
    report = (run.out / finding["case"]).with_name("bug.md").read_text()
    script = report.partition("```python\n")[2].partition("```")[0]
    assert script != (run.out / finding["repro"]).read_text()
    (run.out / "reported.py").write_text(script)
    assert run.repro({"repro": "reported.py"}).returncode == 1


def test_a_limit_that_executorch_states_is_no_finding(conform, tmp_path):
    pytest.importorskip("executorch")
    in_one_dimension = {
        **{name: tensor(1, 1, 1) for name in ("grad_output", "input", "weight")},
        **{"bias_sizes": [1], "stride": [1], "padding": [0], "dilation": [1], "groups": 1},
        **{"transposed": False, "output_padding": [0], "output_mask": [False, True, False]},
    }
    after_a_harmless_complaint = {
        **{"input": tensor(1, 1, 1, 1, dtype="bool"), "grid": tensor(1, 0, 1, 2, dtype="bool")},
        **{"interpolation_mode": 0, "padding_mode": 0, "align_corners": False},
    }
    calls = [
        ("aten::convolution_backward", in_one_dimension),
        ("aten::clone", {"self": tensor(1, 2, 1, 1, 2), "memory_format": "channels_last_3d"}),
        ("aten::cumsum", {"self": tensor(), "dim": 0}),
        ("aten::grid_sampler_2d", after_a_harmless_complaint),
    ]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    for op in ("aten::convolution_backward", "aten::clone", "aten::grid_sampler_2d"):
        assert run.entry(op)["no_verdict"] == {"unsupported": 1}
    (finding,) = run.findings()
    assert (finding["op"], finding["kind"]) == ("aten::cumsum.default", "rejects-valid")


def test_a_fault_of_pytorchs_own_export_is_not_executorchs(conform, tmp_path):
    pytest.importorskip("executorch")
    calls = [
        ("aten::leaky_relu", {"self": tensor(1), "negative_slope": {"complex": [2, 0]}}),
        ("aten::split_with_sizes", {"self": tensor(0), "split_sizes": []}),
    ]
    cases = write_cases(tmp_path / "cases", calls)
    subjects = ("--subject", "executorch", "--subject", "torch-decomp")
    run = conform("replay", cases, *subjects, "--known", "none")
    assert {(one["op"], one["subject"]) for one in run.findings(kind="rejects-valid")} == {
        ("aten::leaky_relu.default", "torch-decomp"),
    }
    no_results = run.entry("aten::split_with_sizes", subject="executorch")
    assert no_results["no_verdict"] == {"unsupported": 1}
    assert "torch.export fails by itself" in (run.out / "summary.json").read_text()


def test_a_refusal_that_executorch_means_is_known_and_no_other_is(conform, tmp_path):
    pytest.importorskip("executorch")
    meant = [
        ("aten::copy", {"self": tensor(1), "src": tensor(1), "non_blocking": True}),
        ("aten::_to_copy", {"self": tensor(1), "dtype": "int64", "non_blocking": True}),
        ("aten::constant_pad_nd", {"self": tensor(3), "pad": [0, -1]}),
        (
            "aten::_log_softmax",
            {"self": tensor(2, dtype="float64"), "dim": 0, "half_to_float": False},
        ),
    ]
    # Its decomposition pads by a negative number, which the caller never asked for.
    folding = {"output_size": [7, 1], "kernel_size": [3, 2], "dilation": [3, 1], "stride": [2, 2]}
    calls = [*meant, ("aten::col2im", {"self": tensor(6, 2), "padding": [1, 1], **folding})]
    calls += [("aten::_to_copy", {"self": tensor(1, 1, 1, 2), "memory_format": "channels_last"})]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    found = {(one["op"].removesuffix(".default"), one["known"]) for one in run.findings()}
    assert found == {(call[0], call in meant) for call in calls}


def test_executorch_shows_unwritten_results_and_says_what_it_did_not_run(conform, tmp_path):
    pytest.importorskip("executorch")
    calls = [
        ("aten::bmm", {"self": tensor(1, 2, 0), "mat2": tensor(1, 0, 2)}),
        ("aten::bmm", {"self": tensor(1, 2, 3), "mat2": tensor(1, 3, 2)}),
        ("aten::sort", {"self": tensor(3)}),
        ("aten::positive", {"self": tensor(3)}),
        ("aten::log2", {"self": tensor(3, dtype="complex64")}),
        ("aten::fill.Scalar", {"self": tensor(3), "value": {"complex": [1, 0]}}),
    ]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    (finding,) = run.findings()
    assert finding["kind"] == "value" and run.entry("aten::bmm")["agreed"] == 1
    assert "not found" in run.entry("aten::sort")["reason"]
    assert "no kernel to run" in run.entry("aten::positive")["reason"]
    for op in ("aten::log2", "aten::fill.Scalar"):
        assert run.entry(op)["no_verdict"] == {"unsupported": 1}
    ((status, output),) = run_scripts([run.out / finding["repro"]])
    assert status == 1, output
