"""Whether a finding is new, old or fixed, as calls decide it."""

import json
import runpy
import shutil
import subprocess

import pytest
from conftest import DATA, PYTHON, interpreter_with, tensor, write_cases
from torch_conform.worker.changes import has_same_kernel
from torch_conform.worker.loaded_files import libraries

CHANGING = ("--import", DATA / "changing_ops.py", "--subject", "torch-fake")
CHECK = (*CHANGING, "--op", "changing::twice", "--cases", 80)


def sizes(run):
    return run.findings(kind="size")


def test_a_baseline_tells_a_new_fault_from_an_old_one_with_the_same_label(conform, tmp_path):
    flags = (*CHECK, "--baseline", interpreter_with(tmp_path, VERSION="old"))
    same, worse, mended = (conform(*flags, VERSION=one) for one in ("old", "worse", "mended"))
    assert same.status == 0 and {one["since"] for one in sizes(same)} == {"existing"}
    (regression,) = worse.findings(since="regressed")
    assert worse.status == 1 and len(worse.case(regression)["args"]["x"]["sizes"]) == 2
    assert mended.status == 0 and "size" in [one["kind"] for one in mended.summary["fixed"]]


def test_changed_checks_what_reaches_an_edit_and_names_the_edited_function(conform, tmp_path):
    edit = json.loads((DATA / "torch_mistakes.json").read_text())[0]
    edited = runpy.run_path(str(DATA / "edited_torch.py"))["edited_torch"](tmp_path, [edit])
    python = interpreter_with(tmp_path, PYTHONPATH=edited)
    run = conform("--python", python, "--baseline", PYTHON, "--changed", "--cases", 40)
    regressions = run.findings(since="regressed")
    assert run.status == 1 and {one["origin"]["function"] for one in regressions} == {"meta_take"}
    assert 0 < len({one["op"] for one in run.summary["ops"]}) < 10


@pytest.mark.long
def test_changed_asks_only_for_regressions_of_what_is_remote(conform, tmp_path):
    edit = {"file": "torch/_refs/__init__.py", "function": "copysign"}
    edit |= {"old": "neg(abs(a)), abs(a))", "new": "neg(abs(a)), abs(a)).contiguous()"}
    edited = runpy.run_path(str(DATA / "edited_torch.py"))["edited_torch"](tmp_path, [edit])
    python = interpreter_with(tmp_path, PYTHONPATH=edited)
    flags = ("--changed", "--subject", "torch-decomp", "--cases", 25)
    run = conform("--python", python, "--baseline", PYTHON, *flags)
    assert run.findings(op="aten::copysign.Tensor", since="regressed")
    spared = [one["op"] for one in run.summary["ops"] if "spared" in one["no_verdict"]]
    assert spared and not any(run.findings(op=op, since="existing") for op in spared)
    assert "by way of other operators" in " ".join(run.summary["notes"])


@pytest.fixture(scope="module")
def first_run(conform):
    run = conform(*CHECK)
    assert run.status == 1 and sizes(run)
    return run


def test_against_an_earlier_run_only_a_call_that_passed_fails(conform, first_run):
    flags = (*CHECK, "--seed", 2, "--against", first_run.out, "--only-regressions")
    same, worse = conform(*flags), conform(*flags, VERSION="worse")
    assert same.status == 0 and sizes(same) and not same.summary["fixed"]
    assert worse.status == 1 and worse.findings(since="regressed")


def test_an_accepted_finding_does_not_hide_a_new_bug(conform, first_run, tmp_path):
    known = tmp_path / "known.json"
    assert conform("accept", first_run.out, "--known", known, "--reason", "old").status == 0
    flags = (*CHECK, "--seed", 2, "--known", known, "--subject", "torch-symbolic")
    same, worse, mended = (conform(*flags, VERSION=one) for one in ("old", "worse", "mended"))
    assert same.status == 0 and len({one["subject"] for one in sizes(same)}) == 2
    objections = {one["subject"]: one["unexcused"] for one in sizes(worse)}
    assert worse.status == 1 and objections["torch-fake"] == "this very call passed before"
    assert "passed then fails now" in objections["torch-symbolic"]
    assert mended.status == 0 and "No finding matches" in " ".join(mended.summary["notes"])


def test_a_fault_on_every_call_does_not_hide_that_another_has_spread(conform, tmp_path):
    flags = (*CHANGING, "--op", "changing::never_right", "--cases", 80)
    known = tmp_path / "known.json"
    assert conform("accept", conform(*flags).out, "--known", known, "--reason", "old").status == 0
    flags = (*flags, "--seed", 2, "--known", known)
    same, worse = conform(*flags), conform(*flags, VERSION="worse")
    assert same.status == 0 and same.entry("changing::never_right")["mismatched"] >= 60
    assert worse.status == 1 and "passed then fails now" in sizes(worse)[0]["unexcused"]


def test_a_kernel_that_was_wrong_on_every_call_cannot_change_unseen(conform, tmp_path):
    flags = (*CHANGING, "--op", "changing::total", "--cases", 20)
    known = tmp_path / "known.json"
    assert conform("accept", conform(*flags).out, "--known", known, "--reason", "old").status == 0
    flags = (*flags, "--seed", 2, "--known", known)
    same, worse = conform(*flags), conform(*flags, VERSION="worse")
    assert same.status == 0 and sizes(same)
    assert worse.status == 1 and "other wrong sizes" in sizes(worse)[0]["unexcused"]
    assert conform("accept", worse.out, "--known", known, "--reason", "new").status == 0
    assert conform(*flags, VERSION="worse").status == 0


def test_a_new_check_that_refuses_what_passed_fails_until_it_is_accepted(conform, tmp_path):
    known = tmp_path / "known.json"
    known.write_text('{"format": 2, /* "entries" [mine] */ "entries": []}')
    flags = (*CHANGING, "--op", "changing::copy", "--cases", 80, "--known", known)
    accept = ("--known", known, "--reason", "meant")
    assert conform(*flags, VERSION="worse").status == 0
    assert conform("accept", conform(*flags).out, *accept).status == 0
    same, worse = conform(*flags, "--seed", 2), conform(*flags, "--seed", 2, VERSION="worse")
    assert same.status == 0 and same.entry("changing::copy")["compared"] >= 30
    assert worse.status == 1 and worse.findings(kind="rejects-valid", severity="medium")
    assert conform("accept", worse.out, *accept).status == 0
    assert conform(*flags, "--seed", 3, VERSION="worse").status == 0
    assert '/* "entries" [mine] */' in known.read_text()


def test_a_list_of_format_1_keeps_its_meaning_until_it_is_upgraded(conform, first_run, tmp_path):
    known = tmp_path / "known.json"
    entry = {"op": "changing::twice", "kind": "size", "reason": "old"}
    known.write_text(json.dumps({"format": 1, "entries": [entry]}))
    flags = (*CHECK, "--known", known)
    assert all(one["known"] for one in sizes(conform(*flags, VERSION="worse")))
    assert conform("upgrade", first_run.out, "--known", known).status == 0
    assert json.loads(known.with_suffix(".json.before-upgrade").read_text())["entries"] == [entry]
    assert not all(one["known"] for one in sizes(conform(*flags, VERSION="worse")))


def test_the_frozen_list_of_format_2_still_excuses_its_finding(conform, tmp_path):
    known = shutil.copy(DATA / "formats/known-2.json", tmp_path)
    run = conform(*CHECK, "--known", known)
    assert run.status == 0 and [one["known"] for one in sizes(run)] == [True]


def test_eager_that_differs_in_the_same_machine_code_is_no_regression(conform, tmp_path):
    """Flushing subnormal numbers stands in for what freed memory happens to hold."""
    (tmp_path / "luck.py").write_text(
        "import os, torch, torch_conform\n"
        "torch.set_flush_denormal(os.environ['UNLUCKY'] == '1')\n"
        "torch_conform.subject('ones')(lambda op, args, kwargs: torch.ones_like(args[0]))\n"
    )
    cases = write_cases(tmp_path / "cases", [("aten::ceil", {"self": tensor(1, values=[1e-40])})])
    flags = ("--import", tmp_path / "luck.py", "--subject", "ones")
    baseline = interpreter_with(tmp_path, UNLUCKY="0")
    run = conform("replay", cases, *flags, "--baseline", baseline, UNLUCKY="1")
    assert run.status == 0 and [one["since"] for one in run.findings(kind="value")] == ["flaky"]


def test_a_kernel_is_not_the_same_once_a_library_differs(tmp_path):
    assert has_same_kernel("aten::ceil.default", libraries())
    rebuilt = tmp_path / "libtorch_cpu.so"
    rebuilt.write_text("other code")
    assert not has_same_kernel("aten::ceil.default", [rebuilt])


def test_libraries_of_one_name_are_told_apart(conform, tmp_path):
    """Extensions are mostly called _C."""
    (tmp_path / "loads.py").write_text(
        "import ctypes, os\n"
        "for package in 'ab':\n"
        "    ctypes.CDLL(os.path.join(os.environ['BUILD'], package, '_C.so'))\n"
    )
    for place, number in {"old/a": 1, "old/b": 2, "a/a": 3, "a/b": 2, "b/a": 1, "b/b": 3}.items():
        (tmp_path / place).mkdir(parents=True)
        compiler = ["g++", "-shared", "-x", "c++", "-", "-o", tmp_path / place / "_C.so"]
        subprocess.run(compiler, input=f"int number = {number};", text=True, check=True)
    flags = (*CHANGING, "--import", tmp_path / "loads.py", "--changed", "--cases", 5)
    baseline = interpreter_with(tmp_path, BUILD=tmp_path / "old")
    for build in "ab":
        run = conform(*flags, "--baseline", baseline, BUILD=str(tmp_path / build))
        notes = " ".join(run.summary["notes"])
        assert "differs from the baseline (_C.so), so every imported operator" in notes
        # The tests' interpreter has loaded more of PyTorch than the baseline has.
        assert "Python code" not in notes
