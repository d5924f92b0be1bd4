"""PASSED means checked: what was not is counted and named, and no death is lost."""

import signal

import pytest
from conftest import PROGRAM, SHIFTY, run_scripts, tensor, wait_until, write_cases

FAKE = (*SHIFTY, "--subject", "torch-fake")


@pytest.fixture(scope="module")
def shifty(conform):
    ops = ("dies_*", "errs_later", "refuses_later", "exits", "*harm*", "prints_without_end")
    return conform(*FAKE, "--op", *(f"shifty::{op}" for op in ops), "--cases", 100, "--jobs", 1)


def the_finding(run, name, kind):
    (finding,) = run.findings(op=f"shifty::{name}.default", kind=kind)
    return finding


def test_the_endings_add_up(shifty):
    for op in shifty.summary["ops"]:
        assert op["declined"] == sum(op["no_verdict"].values())
        assert op["agreed"] + op["mismatched"] + op["invalid"] + op["declined"] == 100


@pytest.mark.parametrize(("name", "kind"), [("dies_later", "crash"), ("errs_later", "size")])
def test_the_earlier_call_that_a_fault_needs_is_found(shifty, name, kind):
    (earlier,) = shifty.case(the_finding(shifty, name, kind))["after"]
    assert len(earlier["x"]["sizes"]) == 3


def test_such_a_fault_replays(shifty, conform):
    finding = the_finding(shifty, "errs_later", "size")
    assert conform("replay", shifty.out / finding["case"], *SHIFTY).findings(id=finding["id"])


def test_what_one_overload_has_damaged_is_not_blamed_on_the_next(shifty):
    ops = [one["op"] for one in shifty.summary["ops"]]
    assert ops[ops.index("shifty::harms_the_next.default") + 1] == "shifty::is_harmed.default"
    assert shifty.entry("shifty::is_harmed")["agreed"] > 30
    assert not shifty.findings(op="shifty::is_harmed.default", kind="crash")


def test_a_death_by_chance_has_its_rate(shifty):
    finding = the_finding(shifty, "dies_by_chance", "crash")
    assert 0 < finding["intermittent"]["rate"] < 0.5 and "intermittent: seen in" in shifty.stdout


def test_the_repros_of_deaths_and_late_faults_show_them(shifty):
    faults = [(name, "crash") for name in ("dies_later", "dies_on_cuda", "exits")]
    scripts = [shifty.out / the_finding(shifty, *one)["repro"] for one in faults]
    scripts.append(shifty.out / the_finding(shifty, "errs_later", "size")["repro"])
    for status, output in run_scripts(scripts):
        assert status == 1, output


def test_a_spoilt_worker_is_replaced_and_its_refusals_are_no_verdicts(shifty):
    entry = shifty.entry("shifty::refuses_later")
    assert entry["no_verdict"]["bad-worker"] > 0 and entry["agreed"] > 30
    for report in ("report.html", "summary.md", "junit.xml"):
        assert "bad-worker" in (shifty.out / report).read_text()


def test_printing_costs_no_verdict(shifty):
    assert shifty.entry("shifty::prints_without_end")["valid"] == 100


def test_an_exception_in_our_worker_is_an_error_of_the_run(conform, tmp_path):
    (tmp_path / "breaks.py").write_text("import torch\ntorch.empty_strided = None")
    flags = ("--op", "neg.default", "--subject", "torch-fake", "--cases", 20)
    run = conform("--import", tmp_path / "breaks.py", *flags)
    assert run.status == 2 and "TypeError" in run.stderr
    assert run.stdout.splitlines()[-1].startswith("ERROR")
    assert run.entry("aten::neg")["no_verdict"]["worker-error"] > 0


def test_every_given_case_runs_at_its_own_size(conform, tmp_path):
    sizes = [*range(1, 30), 7919, 2**25]
    calls = [("shifty::errs_when_large", {"x": tensor(n, dtype="int8")}) for n in sizes]
    run = conform(*FAKE, "--corpus", write_cases(tmp_path, calls), "--cases", 10)
    entry = run.entry("shifty::errs_when_large")
    assert (entry["cases"], entry["mismatched"]) == (len(sizes) + 5, 2)


def test_values_that_are_left_out_are_no_pass(conform, tmp_path):
    calls = [
        ("aten::hardswish", {"self": tensor(2**23, dtype="bfloat16")}),
        ("aten::hardshrink", {"self": tensor(2)}),
    ]
    run = conform("replay", write_cases(tmp_path, calls, subject="torch-decomp"))
    assert run.entry("aten::hardswish")["no_verdict"] == {"values-not-compared": 1}
    assert "Mostly without a verdict: aten::hardswish" in run.stdout.splitlines()[-2]
    assert run.entry("aten::hardshrink")["agreed"] == 1


def test_a_call_that_outlasts_the_time_leaves_the_others_theirs_and_the_run_incomplete(conform):
    flags = ("--op", "shifty::sleeps", "shifty::errs_when_large", "--cases", 5, "--jobs", 1)
    run = conform(*FAKE, *flags, "--time", "12s", "--call-timeout", "2h")
    assert run.status == 2 and not run.summary["complete"]
    assert "Out of time" in run.stdout and "shifty::sleeps" in run.stdout.splitlines()[-2]


LATE_IMPORT = """
import os, subprocess, torch
def kernel(name, run):
    torch.library.define(f"late::{name}", "(Tensor x) -> Tensor")
    torch.library.impl(f"late::{name}", "CPU", run)
    torch.library.register_fake(f"late::{name}", lambda x: x.new_empty(x.shape))
def waits_once(x):
    if not os.path.exists("pid"):
        subprocess.run("echo $$ > draft; mv draft pid; exec sleep 600", shell=True)
    return x.new_zeros(x.shape)
kernel("a", lambda x: __import__("kernels").run(x))
kernel("b", waits_once)
"""


def test_ctrl_c_ends_what_a_kernel_started_and_changed_code_is_not_resumed(
    conform, processes, tmp_path
):
    (tmp_path / "late.py").write_text(LATE_IMPORT)
    (tmp_path / "kernels.py").write_text("run = lambda x: x.new_zeros(x.shape)")
    flags = ("--import", "late.py", "--op", "late::*", "--subject", "torch-fake")
    flags += ("--cases", 10, "--jobs", 1)
    process = processes.start(PROGRAM, *flags)
    wait_until((tmp_path / "pid").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    wait_until(lambda: not processes.family_of(process), seconds=20)
    (tmp_path / "kernels.py").write_text("run = lambda x: x.new_zeros(7, 7)")
    assert conform(*flags, folder=tmp_path).findings(op="late::a.default", kind="size")
