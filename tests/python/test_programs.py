"""Cases of several calls."""

import json

import pytest
from conftest import DATA, run_scripts, tensor

LOSING = ("--import", DATA / "runtime_subjects.py", "--subject", "loses-writes")


def call(op, **args):
    named = {key: {"same_as": x} if isinstance(x, str) else x for key, x in args.items()}
    return {"op": f"aten::{op}", "args": named}


def write_program(path, calls, **inputs):
    path.write_text(json.dumps({"format": 1, "inputs": inputs, "calls": calls}))
    return path


def test_a_fault_of_two_calls_is_found_shrunk_and_replayed(conform):
    run = conform(*LOSING, "--op", "neg_.default", "--calls", 4, "--cases", 80)
    entry = run.entry("aten::neg_")
    assert entry["valid"] >= 0.95 * entry["cases"] and entry["agreed"] > 20
    findings = run.findings()
    assert findings and {one["calls"] for one in findings} == {2}
    assert run.case(findings[0])["calls"][1]["op"] == "aten::neg_.default"
    assert run.repro(findings[0]).returncode == 1
    again = conform("replay", run.out / findings[0]["case"], *LOSING)
    assert [one["id"] for one in again.findings()] == [findings[0]["id"]]


def test_a_program_also_makes_the_later_tensors_of_the_named_call(conform):
    flags = ("--subject", "misreads-constants", "--op", "gather.default", "--calls", 3)
    run = conform(*LOSING[:2], *flags, "--cases", 120)
    calls = [[one["op"] for one in run.case(x)["calls"]] for x in run.findings(kind="size")]
    assert ["aten::full.default", "aten::gather.default"] in calls


def test_what_one_call_shows_alone_is_that_calls_finding(conform, tmp_path):
    calls = [call("neg.default", self="x"), call("abs.default", self="r0")]
    path = write_program(tmp_path / "case.json", calls, x=tensor(3, dtype="float16"))
    (finding,) = conform("shrink", path, *LOSING[:2], "--subject", "widens-within").findings()
    assert (finding["op"], finding["calls"]) == ("aten::abs.default", 1)


def test_a_wrong_dtype_is_not_found_again_as_the_errors_of_later_calls(conform, tmp_path):
    calls = [call("abs.default", self="x"), call("dot.default", self="r0", tensor="x")]
    path = write_program(tmp_path / "case.json", calls, x=tensor(3, dtype="float16"))
    (finding,) = conform("shrink", path, *LOSING[:2], "--subject", "widens-within").findings()
    assert (finding["op"], finding["kind"], finding["calls"]) == ("aten::abs.default", "dtype", 1)


def test_rounding_that_a_later_call_magnifies_is_no_finding(conform, tmp_path):
    third = tensor(4, values=[1, 2, 3, 0.3])
    calls = [call("mul.Tensor", self="x", other=3), call("floor.default", self="r0")]
    path = write_program(tmp_path / "case.json", calls, x=third)
    run = conform(
        "replay", path, *LOSING[:2], "--subject", "rounds-down", "--subject", "is-far-off"
    )
    assert run.entry("aten::floor", subject="rounds-down")["agreed"] == 1
    assert [one["subject"] for one in run.findings(kind="value")] == ["is-far-off"]


def test_a_rounding_that_is_skipped_may_make_numbers_equal(conform, tmp_path):
    calls = [
        call("_to_copy.default", self="x"),
        call("eq.Tensor", self="x", other="r0"),
    ]
    calls[0]["args"]["dtype"] = "float16"
    path = write_program(tmp_path / "case.json", calls, x=tensor(2, values=[0.3, 1]))
    run = conform("replay", path, *LOSING[:2], "--subject", "keeps-digits")
    assert run.entry("aten::eq.Tensor")["agreed"] == 1


def test_arithmetic_on_sizes_is_traced_and_not_baked_in(conform, tmp_path):
    calls = [
        call("sym_size.int", self="x", dim=0),
        call("remainder.int", a="r0", b=4),
        call("Float.int", a="r1"),
        call("mul.Tensor", self="x", other="r2"),
    ]
    path = write_program(tmp_path / "case.json", calls, x=tensor(7))
    subjects = ("torch-symbolic", "torch-aot", "is-far-off")
    run = conform("replay", path, *LOSING[:2], *(f"--subject={one}" for one in subjects))
    assert [run.entry("aten::mul.Tensor", subject=one)["agreed"] for one in subjects] == [1, 1, 0]
    assert "r1 = r0 % " in (run.out / run.findings()[0]["repro"]).read_text()


@pytest.mark.long
def test_programs_are_fuzzed_and_set_against_a_baseline(conform, warm_python):
    flags = (*LOSING, "--op", "neg_.default", "--calls", 3, "--cases", 80)
    assert {one["calls"] for one in conform("fuzz", *flags).findings()} == {2}
    run = conform(*flags, "--baseline", warm_python)
    assert run.status == 0 and {one["since"] for one in run.findings()} == {"existing"}


def test_one_overload_takes_every_job_when_time_is_the_budget(conform, tmp_path):
    (tmp_path / "telling.py").write_text(
        "import os, torch_conform\n"
        "@torch_conform.subject('telling')\n"
        "def run(op, args, kwargs):\n"
        "    with open('calls', 'a') as log:\n"
        "        print(os.getpid(), args[0].shape, file=log)\n"
        "    return op(*args, **kwargs)\n"
    )
    flags = ("--import", "telling.py", "--subject", "telling", "--op", "neg.default", "--jobs", 2)
    run = conform(*flags, "--time", "6s", folder=tmp_path)
    shapes = {}
    for line in (tmp_path / "calls").read_text().splitlines():
        shapes.setdefault(line.split()[0], []).append(line.partition(" ")[2])
    (entry,) = run.summary["ops"]
    longest, second = sorted(shapes.values(), key=len, reverse=True)[:2]
    assert run.status == 0 and entry["cases"] > len(longest) and longest[:9] != second[:9]


@pytest.mark.long
def test_a_compilers_fault_in_a_program_gets_a_repro_and_a_proof(conform, tmp_path):
    calls = [
        call("mul_.Tensor", self="x", other=2),
        call("as_strided_copy.default", self="x", size=[2], stride=[3]),
    ]
    path = write_program(
        tmp_path / "case.json", calls, x=tensor(4, strides=[3], values=[0, 3, 6, 9])
    )
    run = conform("prove", path, "--subject", "torch-aot", "--known", "none", CXX="none")
    (finding,) = run.findings(calls=2)
    scripts = [run.out / finding[key] for key in ("repro", "proof")]
    assert [status for status, _ in run_scripts(scripts)] == [1, 1]


def test_a_write_that_the_compiler_bans_fails_no_run(conform, tmp_path):
    calls = [
        call("unfold.default", self="x", dimension=0, size=2, step=1),
        call("fill_.Scalar", self="r0", value=0),
    ]
    path = write_program(tmp_path / "case.json", calls, x=tensor(2))
    run = conform("replay", path, "--subject", "torch-aot")
    assert run.status == 0 and [one["deliberate"] for one in run.findings()] == [True]


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("r1", "calls[1]: args.self: 'r1' names no input, and no result of an earlier call"),
        ("r0[1]", "calls[1]: args.self: aten::neg.default has no result 'r0[1]'"),
        ("x); import os; (", "names no input"),
    ],
)
def test_a_bad_reference_is_refused_with_its_place(conform, tmp_path, name, error):
    calls = [call("neg.default", self="x"), call("abs.default", self=name)]
    run = conform("replay", write_program(tmp_path / "case.json", calls, x=tensor(2)), "--no-torch")
    assert run.status == 2 and error in run.stderr


def test_a_program_has_at_most_64_calls(conform, tmp_path):
    path = write_program(tmp_path / "case.json", [call("neg.default", self="x")] * 65, x=tensor(2))
    run = conform("replay", path, "--no-torch")
    assert run.status == 2 and "64" in run.stderr
