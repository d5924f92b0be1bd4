"""Real PyTorch, and the bugs that it really has."""

import json
import math
import os

import pytest
from conftest import DATA, PYTHON, ROOT

OLD_PYTHON = os.environ.get("CONFORM_OLD_PYTHON")
needs_old_torch = pytest.mark.skipif(not OLD_PYTHON, reason="CONFORM_OLD_PYTHON is not set")


def test_rsub_passes_on_the_six_default_pairs(conform):
    run = conform("--op", "aten::rsub")
    assert run.status == 0, run.stdout
    assert len({(op["subject"], op["reference"]) for op in run.summary["ops"]}) == 6
    assert all(op["compared"] > 0 for op in run.summary["ops"])


def test_the_live_stride_difference_is_found_shrunk_and_shown_again(conform):
    flags = ("--op", "aten::rsub.Tensor", "--subject", "torch-fake", "--known", "none")
    run = conform(*flags, "--cases", 5000, "--seed", 51)
    assert run.status == 1
    (finding,) = run.findings(kind="stride", needs=["arg:alpha", "strided"])
    case = run.case(finding)
    assert all(math.prod(case["args"][name]["sizes"]) <= 8 for name in ("self", "other"))
    assert run.repro(finding).returncode == 1
    replayed = conform("replay", run.out / finding["case"])
    assert replayed.status == 0
    assert replayed.findings(id=finding["id"], known=True)


def test_shrink_minimizes_a_case_file(conform, tmp_path):
    tensor = {"dtype": "float64", "sizes": [6, 5, 4], "strides": [1, 6, 30]}
    arguments = {"self": tensor, "other": {"dtype": "float64", "sizes": [6, 5, 4]}}
    case = {"format": 1, "op": "aten::copysign.Tensor", "args": arguments, "subject": "torch-fake"}
    (tmp_path / "big.json").write_text(json.dumps(case))
    run = conform("shrink", tmp_path / "big.json", "--known", "none")
    (finding,) = run.findings(kind="stride")
    smallest = run.case(finding)["args"]["self"]
    assert (run.status, smallest["dtype"], smallest["sizes"]) == (1, "float32", [2, 2])


def test_our_kernels_agree_with_pytorch_on_core_aten(conform):
    for subject, reference in (("metaops", "torch-cpu"), ("torch-cpu", "oracle")):
        run = conform("--op", "core", "--subject", subject, "--reference", reference, "--cases", 20)
        assert run.status == 0, run.stdout
        assert sum(op["compared"] > 0 for op in run.summary["ops"]) >= 190


def test_meta_kernels_are_checked_at_sizes_too_large_to_allocate(conform, tmp_path):
    huge = {"dtype": "float32", "sizes": [1 << 33, 3]}
    case = {"format": 1, "op": "aten::cat.default", "args": {"tensors": [huge, huge]}}
    (tmp_path / "huge.json").write_text(json.dumps(case))
    run = conform("replay", tmp_path, "--subject", "torch-fake", "--reference", "metaops")
    assert (run.status, run.summary["ops"][0]["compared"]) == (0, 1)


def test_an_operator_that_touches_files_is_never_called(conform, tmp_path):
    arguments = {"filename": str(tmp_path / "made"), "shared": True, "size": 4}
    case = {"format": 1, "op": "aten::from_file.default", "args": arguments}
    (tmp_path / "case.json").write_text(json.dumps(case))
    run = conform("replay", tmp_path / "case.json")
    assert run.status == 2 and "never called" in run.stderr
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("version", "python"),
    [("2.14.1", PYTHON), pytest.param("2.5.1", OLD_PYTHON, marks=needs_old_torch)],
    ids=["2.14.1", "2.5.1"],
)
def test_reported_bugs_show_their_kind(conform, version, python):
    cases = {path: json.loads(path.read_text()) for path in (DATA / "reported").glob("*.json")}
    cases = {path: case for path, case in cases.items() if version in case["note"]}
    run = conform("replay", *cases, "--known", "none", "--python", python)
    assert cases
    for path, case in cases.items():
        assert run.findings(op=case["op"], subject=case["subject"], kind=case["kind"]), path.name


def test_a_fault_at_an_activations_threshold_is_serious(conform):
    flags = ("--op", "aten::threshold_backward.default", "--subject", "torch-decomp")
    run = conform(*flags, "--known", "none", "--cases", 1500, "--seed", 1)
    assert run.findings(kind="value", needs=["dtype:half"], severity="high")


def test_the_documented_findings_of_fake_kernels_show_and_are_known(conform):
    cases = {path: json.loads(path.read_text()) for path in (ROOT / "docs/findings").glob("*.json")}
    assert len(cases) == 25
    cases = {path: case for path, case in cases.items() if case["subject"] == "torch-fake"}
    run = conform("replay", *cases)
    assert cases
    for case in cases.values():
        assert run.findings(op=case["op"], kind=case["kind"], known=True), case["op"]


@needs_old_torch
def test_the_missing_meta_kernel_of_an_old_pytorch_is_reported(conform):
    run = conform("--op", "aten::_add_relu.Tensor", "--python", OLD_PYTHON, "--cases", 30)
    assert run.status == 1
    (finding,) = run.findings(subject="torch-fake", kind="missing")
    assert run.repro(finding, OLD_PYTHON).returncode == 1
