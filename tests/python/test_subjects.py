"""Subjects in Python, in two interpreters, and the tolerance where the oracle has no word."""

import os

import pytest
from conftest import SHIFTY, run_scripts, tensor, write_cases

OLD_PYTHON = os.environ.get("CONFORM_OLD_PYTHON")
X, Y = {"seed": 0}, {"seed": 5}
OUTSIDE_THE_ORACLE = {
    **dict.fromkeys("silu mish softplus hardswish hardsigmoid exp2 erfc deg2rad".split(), {}),
    **dict.fromkeys("special_i0e special_i1 rad2deg".split(), {}),
    "logaddexp2": {"other": Y},
    "glu": {},
    "logsumexp": {"dim": [1]},
    "linalg_vector_norm": {},
    "nansum": {},
    "hypot": {"other": Y},
    "logaddexp": {"other": Y},
    "lerp.Scalar": {"end": Y, "weight": 0.25},
    "addcmul": {"tensor1": X, "tensor2": Y},
}


def test_a_subject_of_a_few_lines_gets_shrinking_and_a_repro(conform):
    run = conform(*SHIFTY, "--subject", "toy", "--op", "neg.default", "--known", "none")
    (finding,) = run.findings()
    assert finding["kind"] == "dtype" and run.case(finding)["args"]["self"]["sizes"] == [1, 1]
    assert run.entry("aten::neg")["no_verdict"]["unsupported"] > 0
    repro = run.repro(finding)
    assert repro.returncode == 1 and "torch.float32" in repro.stdout, repro.stderr


@pytest.fixture(scope="module")
def judged(conform, tmp_path_factory):
    calls = [
        (
            f"aten::{op}",
            {
                name: tensor(4, 16, dtype=dtype, **value) if isinstance(value, dict) else value
                for name, value in ({"self": X} | args).items()
            },
        )
        for op, args in OUTSIDE_THE_ORACLE.items()
        for dtype in ("float16", "bfloat16", "float32")
    ]
    calls.append(("aten::roll", {"self": tensor(5), "shifts": [1]}))
    folder = write_cases(tmp_path_factory.mktemp("cases"), calls)
    subjects = ("torch-decomp", "one-ulp", "all-zeros", "eight-ulps")
    return conform("replay", folder, *SHIFTY, *(f"--subject={one}" for one in subjects))


@pytest.mark.parametrize(
    ("subject", "ending"),
    [
        ("torch-decomp", "agreed"),
        ("one-ulp", "agreed"),
        ("all-zeros", "mismatched"),
        ("eight-ulps", "mismatched"),
    ],
)
def test_float64_runs_tell_rounding_from_a_wrong_value(judged, subject, ending):
    counts = {op: judged.entry(f"aten::{op}", subject=subject)[ending] for op in OUTSIDE_THE_ORACLE}
    assert counts == dict.fromkeys(OUTSIDE_THE_ORACLE, 3) and len(counts) == 20


def test_an_operator_that_only_moves_data_is_exact(judged):
    (finding,) = judged.findings(op="aten::roll.default", subject="one-ulp")
    wrong = judged.findings(op="aten::silu.default", subject="eight-ulps")[0]
    scripts = [judged.out / one["repro"] for one in (finding, wrong)]
    assert [status for status, _ in run_scripts(scripts)] == [1, 1]


@pytest.mark.skipif(not OLD_PYTHON, reason="CONFORM_OLD_PYTHON is not set")
def test_a_side_can_run_in_another_interpreter(conform):
    flags = ("--op", "aten::_add_relu.Tensor", "--cases", 20, "--other-python", OLD_PYTHON)
    run = conform(*flags, "--subject", "torch-fake", "--subject", "torch-fake@other")
    assert [one["subject"] for one in run.findings(kind="missing")] == ["torch-fake@other"]
    assert run.summary["versions"]["torch@other"].startswith("2.5.1")


def test_a_file_that_imports_the_api_can_be_imported(conform, tmp_path):
    (tmp_path / "uses_api.py").write_text("from torch_conform import check\n")
    flags = ("--op", "neg.default", "--subject", "torch-fake", "--cases", 5)
    run = conform("--import", tmp_path / "uses_api.py", *flags)
    assert run.status == 0 and run.entry("aten::neg")["compared"] > 0, run.stderr
