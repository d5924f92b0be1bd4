"""What a library needs to put conform in its CI."""

import json
import os
import subprocess

import pytest
import torch
import torch_conform
from conftest import DATA, PYTHON
from torch.testing._internal.optests.generate_tests import OpCheckError

GATE = ["wrong_backward_no_fake", "wrong_dies", "wrong_heads", "right_on_host", "right_unchecked"]


def test_wrong_operators_fail_and_right_ones_pass_from_the_name_alone(conform):
    run = conform("--import", DATA / "gate_ops.py", "--op", *(f"gate::{name}" for name in GATE))
    failing = {one["op"] for one in run.findings() if one["severity"] != "low"}
    assert failing == {f"gate::{name}.default" for name in GATE if name.startswith("wrong_")}
    for name in (name for name in GATE if name.startswith("right_")):
        assert run.entry(f"gate::{name}", subject="torch-fake")["compared"] >= 30


@torch.library.custom_op("gated::trim", mutates_args=())
def trim(x: torch.Tensor, count: int) -> torch.Tensor:
    return x.flatten()[:count].clone()


@trim.register_fake
def _(x, count):
    return x.new_empty(abs(count))


def test_a_precondition_in_python_rules_calls_out():
    options = {"subjects": "torch-fake", "cases": 100}
    assert not torch_conform.check(trim, **options).passed
    result = torch_conform.check(
        trim, precondition=lambda x, count: 0 <= count <= x.numel(), **options
    )
    assert result.passed and result.ops[0]["compared"] >= 20


def test_a_kernel_that_writes_unsteady_values_is_not_accused_and_a_wrong_one_is(conform):
    flags = ("--op", "unsteady::*", "--subject", "torch-aot", "--dtype", "float32", "--cases", 30)
    run = conform("--import", DATA / "unsteady_ops.py", *flags)
    accused = {one["op"] for one in run.findings() if one["kind"] == "value"}
    assert accused == {"unsteady::wrongly_traced_.default"}
    for name in ("noise_", "look_up_", "search_"):
        assert run.entry(f"unsteady::{name}")["no_verdict"]["values-not-compared"] > 0


def test_opcheck_honours_test_utils_and_raises_what_the_original_does():
    with pytest.raises(OpCheckError):
        torch_conform.opcheck(trim, (torch.ones(2), 5))
    results = torch_conform.opcheck(trim, (torch.ones(2), 1), test_utils="test_schema")
    assert results == {"test_schema": "SUCCESS", "test_conform": "SUCCESS"}


def test_pytest_accepts_a_whole_run_and_shows_stale_entries(tmp_path):
    (tmp_path / "test_all.py").write_text(
        "import changing_ops, torch_conform\n"
        "test_all = torch_conform.tests_for('changing', subjects='torch-fake', cases=80)\n"
    )

    def run_pytest(option, version):
        path = os.pathsep.join([str(DATA), os.environ.get("PYTHONPATH", "")])
        command = [
            PYTHON,
            "-m",
            "pytest",
            "-p",
            "torch_conform.pytest_plugin",
            f"{option}=known.json",
        ]
        environment = os.environ | {"VERSION": version, "PYTHONPATH": path}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert run_pytest("--conform-accept", "old").returncode == 0
    assert json.loads((tmp_path / "known.json").read_text())["entries"][0]["witnesses"]
    mended = run_pytest("--conform-known", "mended")
    assert mended.returncode == 0 and "stale entries" in mended.stdout
