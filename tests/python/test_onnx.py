import json

import pytest

pytest.importorskip("onnxscript")

OPERATORS = """
import torch

@torch.library.custom_op("odd::opaque", mutates_args=())
def opaque(x: torch.Tensor) -> torch.Tensor:
    return x.clone()

opaque.register_fake(torch.empty_like)
"""
# A decomposition that is two ulp off in float16, which no blanket tolerance would notice.
SLIGHTLY_OFF = """
import torch
from torch._decomp import decomposition_table

decomposition_table[torch.ops.aten.neg.default] = lambda x: x * -1.002
"""


def tensor(dtype, *sizes, **more):
    return {"dtype": dtype, "sizes": sizes, **more}


def write_cases(folder, subject, calls):
    for number, (op, args) in enumerate(calls):
        case = {"format": 1, "op": op, "args": args, "subject": subject}
        (folder / f"{number:02}.json").write_text(json.dumps(case))


def entry(run, op):
    (found,) = (one for one in run.summary["ops"] if one["op"] == op)
    return found


@pytest.fixture(scope="module")
def rsub(conform):
    flags = ("--subject", "onnx", "--known", "none", "--cases", 24, "--jobs", 1)
    return conform("--op", "aten::rsub.Scalar", *flags)


@pytest.fixture(scope="module")
def replayed(conform, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    (folder / "odd.py").write_text(OPERATORS)
    half = "float16"
    broadcasts = [((2, 3), (2, 3)), ((4, 5), (1, 5)), ((6, 7), (1, 7)), ((0, 2), (1, 2))]
    calls = [
        *(
            ("aten::add.Tensor", {"self": tensor(half, *a), "other": tensor(half, *b)})
            for a, b in broadcasts
        ),
        *(
            ("aten::split.Tensor", {"self": tensor("float32", size), "split_size": 2})
            for size in (3, 5, 9)
        ),
        ("aten::t.default", {"self": tensor("float32", 2, 3, strides=[1, 4], offset=1)}),
        ("aten::mul_.Scalar", {"self": tensor("complex64", 3, strides=[0]), "other": 2}),
        ("aten::neg.default", {"self": tensor("bfloat16", 2)}),
        ("aten::neg.out", {"self": tensor("float32", 2), "out": tensor("float32", 2)}),
        ("odd::opaque.default", {"x": tensor("float32", 1)}),
    ]
    write_cases(folder, "onnx", calls)
    return conform("replay", folder, "--import", folder / "odd.py", "--known", "none")


@pytest.mark.long
def test_a_failed_export_is_found_with_its_cause_and_a_repro(rsub):
    found = [one for one in rsub.findings(kind="rejects-valid") if "OpOverload" in one["message"]]
    assert rsub.status == 1 and len(found) == 1, rsub.stdout
    args = rsub.case(found[0])["args"]
    assert "float" not in args["self"]["dtype"] and isinstance(args["other"], float)
    repro = rsub.repro(found[0])
    assert repro.returncode == 1 and "OpOverload" in repro.stdout, repro.stderr
    assert entry(rsub, "aten::rsub.Scalar")["compared"] > 0


def test_sizes_layouts_views_and_writes_give_no_findings(replayed):
    assert [one["op"] for one in replayed.findings()] == ["odd::opaque.default"], replayed.stdout
    for op in ("add.Tensor", "split.Tensor", "t.default", "mul_.Scalar"):
        assert entry(replayed, f"aten::{op}")["compared"] == entry(replayed, f"aten::{op}")["cases"]
    assert entry(replayed, "aten::neg.out")["status"] == "skipped"


def test_an_operator_without_an_onnx_function_is_missing(replayed):
    assert len(replayed.findings(op="odd::opaque.default", kind="missing")) == 1


def test_a_dtype_without_a_runtime_kernel_is_counted_and_no_finding(replayed):
    neg = entry(replayed, "aten::neg.default")
    assert neg["declined"] == 1 and "ONNX Runtime has no kernel" in neg["reason"]


def test_the_oracle_says_which_side_is_nearer(conform, tmp_path):
    (tmp_path / "off.py").write_text(SLIGHTLY_OFF)
    write_cases(tmp_path, "torch-decomp", [("aten::neg.default", {"self": tensor("float16", 1)})])
    run = conform("replay", tmp_path, "--import", tmp_path / "off.py", "--known", "none")
    (finding,) = run.findings(kind="value")
    assert "the reference is nearer the truth" in finding["message"]
    assert run.repro(finding).returncode == 1


def test_an_absent_package_is_named_with_the_command_that_installs_it(conform, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['onnxscript'] = None\n")
    run = conform("--op", "rsub", "--subject", "onnx", PYTHONPATH=str(tmp_path))
    assert run.status == 2
    assert "lacks onnxscript" in run.stderr and "-m pip install onnx onnxscript" in run.stderr
