"""Operators that conform has never seen, given by --import."""

import json
import runpy
import subprocess

import pytest
from conftest import DATA, PROGRAM, PYTHON, cpp_library

UNRULY = ("--import", DATA / "unruly_ops.py")


@pytest.fixture(scope="module")
def planted(conform):
    flags = ("--import", DATA / "planted_ops.py", "--known", "none")
    static = conform(*flags, "--op", "planted::*", "--subject", "torch-fake", "--cases", 300)
    symbolic = conform(*flags, "--op", "planted::*", "--subject", "torch-symbolic", "--cases", 20)
    return static.summary["findings"] + symbolic.summary["findings"]


def test_every_planted_mistake_is_found_with_its_kind(planted):
    expected = runpy.run_path(str(DATA / "planted_ops.py"))["EXPECTED"]
    assert len(expected) == 14
    assert set(expected.items()) <= {(finding["op"], finding["kind"]) for finding in planted}


def test_no_twin_is_accused(planted):
    twins = [finding for finding in planted if finding["op"].endswith("_ok.default")]
    assert [finding for finding in twins if finding["severity"] != "low"] == []


@pytest.fixture(scope="module")
def unruly(conform):
    limits = ("--call-timeout", "2s", "--call-memory", 512, "--cases", 200)
    return conform(*UNRULY, "--op", "unruly::*", "--subject", "torch-fake", *limits)


def summary_of(run, name):
    (op,) = [op for op in run.summary["ops"] if op["op"] == f"unruly::{name}.default"]
    return op


def serious(run, name):
    return [one for one in run.findings(op=f"unruly::{name}.default") if one["severity"] != "low"]


def test_a_crash_is_pinned_to_its_case_and_the_run_goes_on(unruly):
    (finding,) = serious(unruly, "crashes")
    assert finding["kind"] == "crash" and "SIGSEGV" in finding["message"]
    assert unruly.case(finding)["args"]["x"]["sizes"] in ([3], [2, 2])
    assert summary_of(unruly, "crashes")["cases"] == 200


def test_a_fake_kernel_that_crashes_among_others_is_pinned_to_its_case(unruly):
    (finding,) = serious(unruly, "fake_crashes")
    assert finding["message"].startswith("the subject died of SIGSEGV")
    assert len(unruly.case(finding)["args"]["x"]["sizes"]) == 5
    summary = summary_of(unruly, "fake_crashes")
    assert summary["compared"] + finding["count"] + summary["declined"] == summary["valid"]


def test_a_hang_is_pinned_to_its_case(unruly):
    (finding,) = serious(unruly, "hangs")
    assert finding["kind"] == "crash" and "hung" in finding["message"]
    assert len(unruly.case(finding)["args"]["x"]["sizes"]) == 2


@pytest.mark.parametrize(
    "name", ["prints_and_forks", "fake_forks", "eats_memory", "kills_the_worker_once"]
)
def test_other_misbehaviour_is_survived_and_is_no_finding(unruly, name):
    assert serious(unruly, name) == []
    assert summary_of(unruly, name)["compared"] > 100


def test_calls_beyond_the_memory_cap_are_counted(unruly):
    assert summary_of(unruly, "eats_memory")["declined"] > 0


def test_an_alias_that_custom_op_refuses_is_an_alias_finding(unruly):
    assert [finding["kind"] for finding in serious(unruly, "returns_its_input")] == ["alias"]


def test_a_data_dependent_size_is_held_to_its_range(unruly):
    (finding,) = serious(unruly, "positives")
    assert (
        finding["kind"] == "size" and "is declared to be at most 3, but is 4" in finding["message"]
    )


def test_the_search_takes_hints_from_error_messages(unruly):
    assert summary_of(unruly, "wants_a_word")["compared"] > 0


def test_an_unreached_operator_says_why_and_an_example_reaches_it(unruly, conform, tmp_path):
    unreached = summary_of(unruly, "wants_a_secret")
    assert unreached["status"] == "unreached"
    assert "wrong key" in unreached["reason"] and "--corpus" in unreached["reason"]
    arguments = {"x": {"dtype": "float32", "sizes": [2, 3]}, "key": 271828}
    case = {"format": 1, "op": unreached["op"], "args": arguments}
    (tmp_path / "example.json").write_text(json.dumps(case))
    flags = ("--op", unreached["op"], "--subject", "torch-fake", "--cases", 100)
    assert conform(*UNRULY, *flags, "--corpus", tmp_path).summary["ops"][0]["compared"] > 50


def test_a_pinned_symint_argument_is_a_finding(conform):
    run = conform(*UNRULY, "--op", "unruly::pads", "--subject", "torch-symbolic", "--cases", 20)
    assert [finding["kind"] for finding in serious(run, "pads")] == ["specializes"]


def test_a_broken_import_names_its_error(conform, tmp_path):
    (tmp_path / "broken.py").write_text("1 / 0")
    run = conform("--import", tmp_path / "broken.py", "--op", "add")
    assert run.status == 2
    assert "broken.py failed: ZeroDivisionError" in run.stderr


def test_the_working_folder_serves_imports_and_shadows_nothing(tmp_path):
    (tmp_path / "socket.py").write_text("1 / 0")
    (tmp_path / "mine.py").write_text("import torch; torch.library.define('mine::op', '() -> ()')")
    command = [PROGRAM, "list", "--python", PYTHON, "--import", "mine", "--op", "mine::*"]
    listed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert listed.stdout.startswith("mine::op.default"), listed.stderr


@pytest.mark.long
def test_an_operator_of_a_cpp_library_is_checked(conform, tmp_path):
    library = cpp_library(DATA / "cpp_library.cc", tmp_path / "halves.so")
    run = conform("--import", library, "--op", "cpp::*", "--subject", "torch-fake", "--cases", 50)
    (finding,) = run.findings(op="cpp::first_half.default", severity="high")
    assert finding["kind"] == "size"
    assert run.repro(finding).returncode == 1


def test_the_search_follows_error_messages_and_bare_asserts(conform):
    flags = ("--import", DATA / "picky_ops.py", "--subject", "torch-fake", "--cases", 1500)
    run = conform(*flags, "--op", "picky::*")
    assert len({finding["op"] for finding in run.findings(kind="size")}) == 3
