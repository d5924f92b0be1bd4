"""Each kind's repro.py exits 1 on a faulty operator, and 0 on its correct twin."""

import json
import os
import re
import subprocess

import pytest
from conftest import DATA, PYTHON, run_scripts, tensor

OLD_PYTHON = os.environ.get("CONFORM_OLD_PYTHON")
IMPORTS = ["--import", DATA / "planted_ops.py", "--import", DATA / "repro_ops.py"]


VECTOR = {"x": tensor(3)}
TRANSPOSED = {"x": tensor(2, 3, strides=[1, 2])}
ON_CUDA = {"x": tensor(3, device="cuda:0")}
FAKE, SYMBOLIC, META, DECOMP = "torch-fake", "torch-symbolic", "torch-meta", "torch-decomp"
FAULTS = {
    ("planted::every_other", FAKE): ("size", VECTOR),
    ("planted::every_other", SYMBOLIC): ("size", VECTOR),
    ("planted::rsub", FAKE): ("dtype", {"x": tensor(2, dtype="int8"), "y": tensor(2)}),
    ("planted::square", FAKE): ("stride", TRANSPOSED),
    ("planted::square", SYMBOLIC): ("stride", TRANSPOSED),
    ("planted::square", META): ("stride", TRANSPOSED),
    ("planted::is_zero", FAKE): ("device", ON_CUDA),
    ("planted::is_zero", SYMBOLIC): ("device", ON_CUDA),
    ("planted::to_half", FAKE): ("alias", {"x": tensor(2, dtype="float16")}),
    ("planted::doubled", FAKE): ("mutation", VECTOR),
    ("planted::twice", SYMBOLIC): ("symbolic", VECTOR),
    ("planted::negate", SYMBOLIC): ("specializes", VECTOR),
    ("planted::absolute", FAKE): ("missing", VECTOR),
    ("planted::absolute", META): ("missing", VECTOR),
    ("repro::hostile", FAKE): ("rejects-valid", VECTOR),
    ("repro::lenient", FAKE): ("accepts-invalid", VECTOR),
    ("repro::no_kernel", FAKE): ("unimplemented", VECTOR),
    ("repro::static", FAKE): ("size", {"x": tensor(3, values=[1, 0, 1])}),
    ("repro::static", SYMBOLIC): ("size", {"x": tensor(3, values=[1, 0, 1])}),
    ("repro::narrow_range", FAKE): ("size", VECTOR),
    ("repro::open_strides", FAKE): ("stride", VECTOR),
    ("repro::absent", FAKE): ("size", VECTOR),
    ("repro::count", FAKE): ("size", VECTOR),
    ("repro::number", SYMBOLIC): ("value", VECTOR),
    ("repro::offset", FAKE): ("stride", VECTOR),
    ("repro::view", FAKE): ("alias", VECTOR),
    ("repro::resizes", FAKE): ("size", {"x": tensor(3), "out": tensor(0)}),
    ("repro::pins_argument", SYMBOLIC): ("specializes", {"x": tensor(1), "n": 4}),
    ("repro::writes", FAKE): ("mutation", VECTOR),
    ("repro::aliases", FAKE): ("alias", VECTOR),
    ("repro::returns_input", FAKE): ("alias", VECTOR),
    ("repro::halves", DECOMP): ("value", {"x": tensor(2, 2, values=[2, 4, 5, 6])}),
    ("repro::dies", FAKE): ("crash", VECTOR),
    ("repro::hangs", FAKE): ("crash", VECTOR),
}

NAN, INF = {"float": "nan"}, {"float": "-inf"}
DTYPES = ["bool", "int8", "uint16", "uint64", "float16", "bfloat16", "float32", "float64"]
DTYPES += ["float8_e4m3fn", "complex32", "complex64"]
TENSORS = [
    *(tensor(7, 9, dtype=dtype, seed=40) for dtype in DTYPES),
    *(tensor(2, dtype=dtype, strides=[2], offset=1, values=[1, 0]) for dtype in DTYPES),
    tensor(),
    tensor(0, 2),
    tensor(0, 2, strides=[5, 7], offset=3),
    tensor(2, 1, strides=[1, 5], fill=0.1),
    tensor(2, 2, strides=[0, 3], values=[1, 2, 3, 4]),
    tensor(2, 3, values=[NAN, INF, -0.0, 1e-45, 3.4028234663852886e38, 1 / 3]),
    tensor(2, values=[-0.0, -0.0]),
    tensor(40, dtype="float16", values=[n / 7 for n in range(40)]),
    tensor(2, dtype="int64", values=[-(2**63), 2**63 - 1]),
    tensor(2, dtype="complex128", fill={"complex": [0.1, INF]}),
]


def write_case(path, op, subject, args, reference="torch-cpu"):
    case = {"format": 1, "op": op if "." in op else f"{op}.default", "args": args}
    path.write_text(json.dumps(case | {"subject": subject, "reference": reference}))


@pytest.fixture(scope="module")
def scripts(conform, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for number, ((op, subject), (_, args)) in enumerate(FAULTS.items()):
        write_case(folder / f"{number}.json", op, subject, args)
    run = conform("replay", folder, *IMPORTS, "--call-timeout", "3s")
    assert run.status == 1, run.stderr
    found = {
        (op, subject): run.findings(op=f"{op}.default", subject=subject, kind=kind)
        for (op, subject), (kind, _) in FAULTS.items()
    }
    assert [fault for fault in found if not found[fault]] == []
    return {fault: run.out / findings[0]["repro"] for fault, findings in found.items()}


def pointed_at(script, suffix):
    """A copy that calls another operator."""
    copy = script.with_name(f"repro{suffix}.py")
    copy.write_text(re.sub(r"(?m)^(op = torch\.ops\.\w+\.\w+)", rf"\1{suffix}", script.read_text()))
    return copy


@pytest.mark.parametrize(
    "python", [PYTHON, pytest.param(OLD_PYTHON, marks=pytest.mark.long)], ids=["pinned", "oldest"]
)
def test_exits_1_while_the_bug_lives_and_0_once_it_is_fixed(scripts, python):
    if python is None:
        pytest.skip("CONFORM_OLD_PYTHON is not set")
    twins = [pointed_at(script, "_ok") for script in scripts.values()]
    results = run_scripts([*scripts.values(), *twins], python)
    wanted = [(fault, status) for status in (1, 0) for fault in scripts]
    wrong = [
        (fault, got, output)
        for (fault, status), (got, output) in zip(wanted, results, strict=True)
        if got != status or fault[1] not in output or "torch-cpu" not in output
    ]
    assert wrong == []


def test_stands_alone_in_a_fresh_interpreter(scripts, tmp_path):
    script = scripts["planted::square", FAKE]
    done = subprocess.run([PYTHON, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "torch-fake: {'sizes': [2, 3], 'strides': [1, 2]}" in done.stdout
    assert "torch-cpu:  {'sizes': [2, 3], 'strides': [3, 1]}" in done.stdout


def test_a_broken_set_up_does_not_pass_for_the_bug(scripts):
    script = scripts["planted::absolute", FAKE]
    without_torch = subprocess.run([PYTHON, "-I", "-S", script], capture_output=True, text=True)
    assert without_torch.returncode == 2
    assert "No module named 'torch'" in without_torch.stderr

    crash = scripts["repro::dies", FAKE]
    without_inputs = crash.with_name("without_inputs.py")
    without_inputs.write_text(crash.read_text().replace("def inputs()", "def unused()"))
    results = run_scripts([pointed_at(script, "_unknown"), without_inputs])
    assert [status for status, _ in results] == [2, 2]


def test_a_built_in_side_is_recorded_and_huge_tensors_take_no_memory(conform, tmp_path):
    huge = tensor(2**20, 2**20, dtype="bool", strides=[1, 2**20], offset=1)
    for subject in (FAKE, SYMBOLIC):
        args = {"self": huge | {"dtype": "float32"}, "other": huge}
        write_case(tmp_path / f"{subject}.json", "aten::rsub.Tensor", subject, args, "metaops")
    run = conform("replay", tmp_path)
    findings = run.findings(kind="accepts-invalid")
    assert len(findings) == 2, run.stdout
    for status, output in run_scripts(run.out / finding["repro"] for finding in findings):
        assert status == 1, output
        assert "metaops (recorded): RuntimeError(" in output


def test_tensors_are_those_that_the_worker_made(conform, tmp_path):
    # An operator for each, since findings of one operator and cause are folded into one.
    lines = ["from repro_ops import UNARY, define, fingerprint"]
    for number, spec in enumerate(TENSORS):
        lines.append(f"define('take{number}', UNARY, fingerprint, lambda x: x.new_empty(()))")
        write_case(tmp_path / f"{number}.json", f"repro::take{number}", FAKE, {"x": spec})
    (tmp_path / "takers.py").write_text("\n".join(lines))
    imports = ["--import", DATA / "repro_ops.py", "--import", tmp_path / "takers.py"]
    run = conform("replay", tmp_path, *imports)
    findings = run.findings(kind="accepts-invalid")
    assert len(findings) == len(TENSORS), run.stdout
    results = run_scripts(run.out / finding["repro"] for finding in findings)
    for finding, (status, output) in zip(findings, results, strict=True):
        assert status == 1, output
        assert re.search("<torch.*>", finding["message"])[0] in output
