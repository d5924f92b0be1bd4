"""What only a GPU can show, or a build of PyTorch for one."""

import functools
import subprocess

import pytest
import torch
from conftest import DATA, PYTHON, tensor, write_cases

needs_a_gpu = pytest.mark.skipif(not torch.cuda.device_count(), reason="needs a CUDA device")
OPS = ("--import", DATA / "gpu_ops.py", "--dtype", "float32", "--cases", 60)
ON_CUDA = ("--reference", "torch-cuda")


@pytest.fixture(scope="module")
def conform(conform):
    """The warm interpreter of the other tests sees no GPU."""
    return functools.partial(conform, CONFORM_PYTHON=PYTHON)


@needs_a_gpu
def test_cuda_agrees_with_the_oracle_and_declines_the_dtypes_that_it_lacks(conform):
    run = conform("--op", "mm.default", "--subject", "torch-cuda", "--cases", 200)
    dtypes = run.entry("aten::mm")["dtypes"]
    assert run.status == 0 and dtypes["float32"]["passed"] > 10
    assert dtypes["int64"]["declined"] > 0 and not dtypes["int64"]["failed"]


@needs_a_gpu
@pytest.mark.parametrize("subject", ["torch-fake", "torch-inductor"])
def test_a_layout_that_only_the_cuda_kernel_has_is_found(conform, subject):
    run = conform(*OPS, "--op", "gpu::*", "--subject", subject, *ON_CUDA)
    serious = [one for one in run.findings() if one["severity"] != "low"]
    assert {one["op"] for one in serious} == {"gpu::wrong.default"}
    assert run.entry("gpu::right")["agreed"] == 60
    repro = run.repro(serious[0])
    assert repro.returncode == 1 and "stride" in repro.stdout + repro.stderr


@needs_a_gpu
@pytest.mark.parametrize("subject", ["torch-decomp", "torch-aot", "torch-inductor"])
def test_a_failed_assert_in_a_kernel_costs_no_other_call_its_verdict(conform, tmp_path, subject):
    calls = [
        ("aten::index_select", {"self": tensor(3), "dim": 0, "index": tensor(1, **index)})
        for index in ({"dtype": "int64", "values": [place]} for place in (0, 7, 1, 9, 2))
    ]
    run = conform("replay", write_cases(tmp_path / "cases", calls), "--subject", subject, *ON_CUDA)
    entry = run.entry("aten::index_select")
    assert run.status == 0 and (entry["agreed"], entry["invalid"]) == (3, 2)


@pytest.mark.parametrize(
    "subject, start",
    [
        ("torch-aot", ""),
        pytest.param("torch-aot", "1", marks=needs_a_gpu),
        pytest.param("torch-inductor", "", marks=pytest.mark.long),
    ],
)
def test_a_check_on_the_cpu_has_all_its_backward_passes(conform, subject, start):
    run = conform(*OPS, "--op", "gpu::wrong", "--subject", subject, START_CUDA=start)
    assert run.status == 0 and run.entry("gpu::wrong")["agreed"] == 60


@pytest.mark.parametrize("before", ["", pytest.param("torch.ones(1).cuda()", marks=needs_a_gpu)])
def test_so_has_one_from_python(before):
    script = f"""
import torch, torch_conform, gpu_ops
{before}
result = torch_conform.check("gpu::right", cases=60, subjects="torch-aot", dtypes=["float32"])
assert result.passed and result.ops[0]["agreed"] == 60, result.report
"""
    subprocess.run([PYTHON, "-c", script], cwd=DATA, check=True)


@needs_a_gpu
def test_an_import_that_starts_cuda_is_named_as_the_obstacle(conform):
    run = conform(*OPS, "--op", "gpu::right", "--subject", "torch-fake", *ON_CUDA, START_CUDA="1")
    assert run.status == 2 and "has started CUDA" in run.stderr
