"""The Python API and the pytest plugin, on operators that this very file defines."""

import json
import os
import subprocess
import sys

import pytest
import torch
import torch_conform
from conftest import ROOT

FAKE = {"subjects": "torch-fake", "cases": 100}


@torch.library.custom_op("api::flat", mutates_args=())
def flat(x: torch.Tensor) -> torch.Tensor:
    return torch.zeros(x.shape, dtype=x.dtype)


flat.register_fake(torch.empty_like)


@torch.library.custom_op("api::locked", mutates_args=())
def locked(x: torch.Tensor, *, key: int) -> torch.Tensor:
    if divmod(key, 1000) != (31, 415):
        raise ValueError("locked")
    return x.new_zeros(x.shape)


locked.register_fake(lambda x, *, key: x.new_empty(x.shape))


def run_pytest(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "torch_conform.pytest_plugin",
        "-p",
        "no:cacheprovider",
        *arguments,
    ]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "op", ["api::flat", flat, torch.ops.api.flat, torch.ops.api.flat.default], ids=range(4)
)
def test_an_operator_is_named_or_given(op):
    torch.ones(512, 512).exp().sum()  # with a thread pool running, a careless fork would hang
    result = torch_conform.check(op, **FAKE)
    assert not result.passed
    assert {(one.op, one.kind, one.severity) for one in result.findings} == {
        ("api::flat.default", "stride", "high")
    }


def test_the_assertion_shows_the_minimal_call():
    with pytest.raises(
        AssertionError, match=r"api::flat.default\(x=float32\[2, 2\]\(strides=\[1, 2\]\)\)"
    ):
        torch_conform.assert_conforms(flat, seed=3, **FAKE)


def test_an_example_reaches_an_operator_and_is_varied():
    with pytest.raises(torch_conform.ConformError, match="commonest error: ValueError: locked"):
        torch_conform.assert_conforms(locked, **FAKE)
    example = torch_conform.Example([torch.randn(3000, 700)], {"key": 31415})
    assert torch_conform.assert_conforms(locked, [example], **FAKE).ops[0]["compared"] > 50


def test_bad_arguments_name_their_cause():
    with pytest.raises(ValueError, match="fits no schema"):
        torch_conform.check(flat, [(1, 2)])
    with pytest.raises(TypeError, match="is no operator"):
        torch_conform.check(torch.relu)
    with pytest.raises(torch_conform.ConformError, match="did you mean 'api::flat'"):
        torch_conform.check("api::flt")


def test_opcheck_is_replaced_by_one_import():
    arguments = flat, (torch.randn(3, 4),)
    passed = torch.library.opcheck(*arguments, test_utils="test_faketensor")
    results = torch_conform.opcheck(*arguments, test_utils="test_faketensor", raise_exception=False)
    assert isinstance(results.pop("test_conform"), AssertionError) and results == passed


@pytest.mark.long
def test_the_example_passes_and_its_saved_failure_is_replayed_first(tmp_path):
    for path in (ROOT / "examples/custom_op").glob("*.py"):
        (tmp_path / path.name).write_text(path.read_text())
    assert run_pytest(tmp_path, "--conform-cases=60").returncode == 0

    source = tmp_path / "rms_norm.py"
    source.write_text(
        source.read_text().replace("return x.new_empty(x.shape)", "return torch.empty_like(x)")
    )
    found = run_pytest(
        tmp_path, "--conform-failures=saved", "--conform-seed=9", "--conform-cases=40"
    )
    assert found.returncode == 1 and "seed 9" in found.stdout
    saved = [json.loads(path.read_text()) for path in tmp_path.glob("saved/example.rms_norm/*")]
    assert {case["kind"] for case in saved} == {"stride"}
    assert run_pytest(tmp_path, "--conform-failures=saved", "--conform-cases=1").returncode == 1
