import json

import pytest
import torch


@pytest.fixture(scope="module")
def run(conform):
    ops = ("--op", "exp", "--op", "cumsum.default")
    return conform("tolerance", *ops, "--dtype", "float16", "--cases", 40, "--jobs", 1)


def measurement(run, op):
    document = json.loads((run.out / "tolerance.json").read_text())
    assert document["format"] == 1
    (found,) = (one for one in document["measurements"] if one["op"] == op)
    return found


def test_the_tolerance_of_a_sweep_is_the_smallest_that_assert_close_takes(run):
    exp = measurement(run, "aten::exp.default")
    x = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(torch.float16)
    actual, expected = x.exp(), x.double().exp().half()
    rtol, atol = exp["rtol"], exp["atol"]
    torch.testing.assert_close(actual, expected, rtol=rtol, atol=atol, equal_nan=True)
    lower = torch.isclose(actual, expected, rtol=0.9 * rtol, atol=0.4 * atol, equal_nan=True)
    assert not lower.all() or rtol == atol == 0
    assert exp["inputs"]["swept"] and exp["default"] == {"rtol": 1e-3, "atol": 1e-5, "passes": True}
    assert exp["left_out"]["non_finite"] >= x.isnan().sum()
    assert exp["left_out"]["overflowing"] > 0
    assert 0.49 < exp["worst_ulp"] < 0.51 and exp["growth"] == []


def test_the_worst_input_shows_the_worst_error(run):
    worst = measurement(run, "aten::exp.default")["worst"]
    case = json.loads((run.out / worst["case"]).read_text())
    x = torch.tensor(case["args"]["self"]["values"], dtype=torch.float16).flatten()
    assert (case["subject"], case["reference"]) == ("torch-cpu", "oracle")
    assert x.exp()[worst["element"]].item() == worst["actual"]
    assert x.double().exp()[worst["element"]].item() == pytest.approx(worst["exact"], rel=1e-12)


def test_a_reduction_is_measured_at_growing_lengths(run):
    growth = measurement(run, "aten::cumsum.default")["growth"]
    assert [row["length"] for row in growth] == [4, 16, 64, 256, 1024, 4096]
    assert growth[-1]["worst_ulp"] > growth[0]["worst_ulp"]


def test_it_prints_a_line_to_paste_and_writes_the_results_folder(run):
    assert run.status == 0, run.stderr
    assert "torch.testing.assert_close(actual, expected, rtol=" in run.stdout
    assert "all 65,536 float16 values" in run.stdout
    statuses = {op["op"]: op["status"] for op in run.summary["ops"]}
    assert statuses["aten::exp.default"] == "checked"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--op", "linalg_svd"), "the oracle does not have 'linalg_svd'"),
        (("--op", "exp", "--dtype", "int32"), "--dtype int32"),
        (("--op", "exp", "--subject", "metaops"), "metaops computes no values"),
        (("--op", "exp", "--reference", "torch-cpu"), "against the oracle"),
        (("--op", "exp"), "torch-cpu cannot run"),
    ],
)
def test_what_cannot_be_measured_is_an_error(conform, flags, cause):
    refused = conform("tolerance", "--no-torch", *flags)
    assert refused.status == 2 and cause in refused.stderr
