"""Runtimes and devices as subjects."""

import re

import pytest
import torch
from conftest import DATA, cpp_library, run_scripts, tensor, write_cases

RUNTIMES = ("--import", DATA / "runtime_subjects.py")


def error_in(message):
    got, expected = re.search(r"is (\S+), but the reference has ([^\s;]+)", message).groups()
    return abs(float(got) / float(expected) - 1)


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


@pytest.mark.parametrize(
    "packages, error", [(["torch", "nowhere"], "lacks nowhere;"), ("torch", "a list of names")]
)
def test_a_subject_whose_packages_are_amiss_is_an_error(conform, tmp_path, packages, error):
    (tmp_path / "mine.py").write_text(
        f"import torch_conform\ntorch_conform.subject('mine', packages={packages!r})(print)\n"
    )
    run = conform("--import", tmp_path / "mine.py", "--subject", "mine", "--op", "neg.default")
    assert run.status == 2 and error in run.stderr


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
    ops = ("--op", "leaky_relu.default", "pow.Scalar", "fmod.Scalar", "--subject", "executorch")
    halves = conform(*ops, "--dtype", "float16").findings(kind="value")
    assert len({one["op"] for one in halves}) == 3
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


def test_a_slight_error_is_shown_in_a_long_sum_or_far_from_zero(conform, tmp_path):
    def halves(*sizes, values):
        return tensor(*sizes, dtype="float16", values=values)

    terms = [1.0, 2**-11, 2**-11, 2**-11]
    calls = [
        ("aten::mm", {"self": halves(1, 4, values=terms), "mat2": halves(4, 1, values=[1.0] * 4)}),
        ("aten::avg_pool1d", {"self": halves(1, 4, values=terms), "kernel_size": [4]}),
        ("aten::var.correction", {"self": tensor(2, values=[1.1, 1.3]), "correction": 0}),
    ]
    cases = write_cases(tmp_path / "cases", calls)
    run = conform("replay", cases, *RUNTIMES, "--subject", "sloppy")
    assert len(run.findings(kind="value")) == len(calls)
    for finding in run.findings():
        assert error_in(finding["message"]) < 0.002
        report = (run.out / finding["case"]).with_name("bug.md").read_text()
        assert error_in(report.partition("```text")[2]) > 0.01


def test_a_slight_error_of_a_later_result_is_shown_though_the_first_then_fails(conform, tmp_path):
    pytest.importorskip("executorch")
    call = {"input": tensor(2, values=[-1.0, -1.5660793]), "normalized_shape": [2], "eps": 0.0}
    calls = [("aten::native_layer_norm", call | {"weight": None, "bias": None})]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    (finding,) = run.findings()
    shown = (run.out / finding["case"]).with_name("bug.md").read_text().partition("```text")[2]
    assert "values of result 2" in shown and error_in(finding["message"]) < 0.01 < error_in(shown)


def test_steps_in_half_precision_are_minor_only_while_they_cost_a_few_roundings(conform):
    flags = ("--op", "sigmoid.default", "tanh.default", "sum.default", "--dtype", "float16")
    run = conform(*RUNTIMES, "--subject", "sloppy", *flags)
    severities = {one["op"][6:9]: one["severity"] for one in run.findings(kind="value")}
    assert severities == {"sig": "low", "tan": "high", "sum": "high"}
    assert "[rounding]" in run.stdout


def test_an_integer_zero_may_have_any_reciprocal_and_no_other_may(conform, tmp_path):
    for base in (0, 2):
        args = {"self": base, "exponent": tensor(1, dtype="int64", values=[-1])}
        cases = write_cases(tmp_path / "cases", [("aten::pow.Scalar", args)])
        run = conform("replay", cases, *RUNTIMES, "--subject", "sloppy")
        assert bool(run.findings()) == (base == 2)
        assert run.entry("aten::pow.Scalar")["compared"] == 1


def test_a_call_that_eager_takes_only_because_it_is_empty_is_garbage(conform):
    flags = ("--subject", "sloppy", "--op", "grid_sampler_2d.default", "--cases", 3000)
    refusals = conform(*RUNTIMES, *flags).findings(kind="rejects-valid")
    severities = {one["message"].rpartition(": ")[2]: one["severity"] for one in refusals}
    assert severities == {"the dtypes differ": "low", "there is no batch": "medium"}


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
        ("aten::mean", {"self": tensor(2), "dtype": "complex64"}),
    ]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    for op in ("aten::convolution_backward", "aten::clone", "aten::grid_sampler_2d", "aten::mean"):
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


def test_a_wrong_dtype_is_executorchs_only_if_its_own_passes_make_it(conform, tmp_path):
    pytest.importorskip("executorch")
    scattering = {"self": tensor(2, 2, dtype="int64"), "src": tensor(2), "dim": 0, "index": 0}
    calls = [
        ("aten::select_scatter", scattering),
        ("aten::mul.Tensor", {"self": tensor(dtype="int8"), "other": 2}),
    ]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", "executorch")
    assert [(one["op"], one["kind"]) for one in run.findings()] == [("aten::mul.Tensor", "dtype")]
    assert "by itself gives another dtype" in run.entry("aten::select_scatter")["reason"]


def test_a_failure_on_a_module_that_pytorch_can_export_is_executorchs():
    from torch_conform.worker.subjects.executorch import declining_what_is_not_its_fault

    lowering = declining_what_is_not_its_fault(torch.nn.ReLU(), (torch.ones(2),))
    with pytest.raises(KeyError), lowering:
        raise KeyError("in a pass")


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
