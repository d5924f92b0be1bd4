"""Where a finding comes from, what it is one with, and what it does to a compiled program."""

import json
import re
import runpy

import pytest
from conftest import DATA, run_scripts, tensor, write_cases

IMPORTS = ("--import", DATA / "origin_ops.py", "--known", "none")
FAKE = ("--subject", "torch-fake")


def serious(run, name):
    op = f"origins::{name}.default"
    return [one for one in run.findings(op=op) if one["severity"] != "low"]


@pytest.fixture(scope="module")
def checked(conform):
    return conform(*IMPORTS, *FAKE, "--op", "origins::*", "--cases", 60)


@pytest.fixture(scope="module")
def proved(conform, checked):
    return conform("prove", checked.out, *IMPORTS, CXX="no-such-compiler")


def test_mistakes_edited_into_pytorch_are_traced_to_their_kernels(conform, tmp_path):
    edits = json.loads((DATA / "torch_mistakes.json").read_text())
    edited = runpy.run_path(DATA / "edited_torch.py")["edited_torch"](tmp_path, edits)
    ops = [edit["op"] for edit in edits]
    run = conform("--op", *ops, *FAKE, "--cases", 120, PYTHONPATH=str(edited))
    for edit in edits:
        found = run.findings(op=f"aten::{edit['op']}", kind=edit["kind"], known=False)
        origins = {(one["origin"]["file"], one["origin"]["function"]) for one in found}
        assert origins == {(edit["file"], edit["named"])}, edit["op"]


def test_a_shared_wrapper_owns_its_fault_and_cpp_is_named_by_its_entry(conform, tmp_path):
    strided = tensor(2, 3, strides=[1, 2])
    calls = [
        (f"aten::{name}.out", {"self": strided, "out": tensor(0)}) for name in ("exp", "arccos")
    ]
    calls += [
        ("aten::geqrf", {"self": tensor(2, 2)}),
        ("aten::copysign.Tensor", {"self": strided, "other": tensor(2, 3)}),
    ]
    run = conform("replay", write_cases(tmp_path, calls), *FAKE, "--known", "none")
    found = {one["op"].removeprefix("aten::"): one for one in run.findings()}
    assert found["exp.out"]["origin"]["file"] == "torch/_prims_common/wrappers.py"
    assert (
        found["exp.out"]["group"]
        == found["arccos.out"]["group"]
        != found["copysign.Tensor"]["group"]
    )
    assert found["geqrf.default"]["origin"]["function"] == "aten::geqrf [Meta]"
    assert (
        "torch.copysign("
        in (run.out / found["copysign.Tensor"]["case"]).with_name("bug.md").read_text()
    )


def test_an_error_names_its_kernel_and_line_with_the_traceback(checked):
    (finding,) = (one for one in checked.findings(kind="rejects-valid") if "fussy" in one["op"])
    origin = finding["origin"]
    lines = (DATA / "origin_ops.py").read_text().splitlines()
    assert origin["function"] == "fussy" and lines[origin["line"] - 1].strip() == "check_rank(x)"
    assert [frame["function"] for frame in finding["traceback"]][:2] == ["fussy", "check_rank"]
    assert f"origin_ops.py:{origin['line']}" in (checked.out / "report.html").read_text()


def test_one_fault_is_one_group_and_two_faults_of_a_function_are_two(checked):
    (inner,), (outer,) = serious(checked, "strided"), serious(checked, "composite")
    assert inner["group"] == outer["group"] and outer["origin"]["function"] == "of_any_strides"
    both = serious(checked, "twice")
    assert {one["origin"]["function"] for one in both} == {"twice_wrong"}
    assert len({one["group"] for one in both}) >= 2


def test_a_death_is_garbage_only_if_the_other_side_refuses_the_call(checked, conform, tmp_path):
    (guarded,) = checked.findings(op="origins::guarded.default", kind="crash")
    assert guarded["severity"] == "low" and guarded["garbage"]
    (unguarded,) = serious(checked, "unguarded")
    assert unguarded["origin"]["function"] == "dies_on_matrices"
    report = (checked.out / unguarded["case"]).with_name("bug.md").read_text()
    assert "`torch-cpu` dies" in report.partition("\n")[0]
    given = write_cases(tmp_path, [("origins::guarded", {"x": tensor(2, 2)})])
    assert conform("replay", given, *IMPORTS, *FAKE).status == 1


def test_the_ordinary_case_has_sizes_of_two_where_the_fault_allows(checked):
    (ranged,) = serious(checked, "ranged")
    assert ranged["message"].endswith("is declared to be at least 2, but is 1")
    sizes = json.loads((checked.out / ranged["ordinary"]).read_text())["args"]["x"]["sizes"]
    assert sizes == [2] and ranged["oddities"] == []
    assert serious(checked, "empty_only")[0]["oddities"] == ["empty"]


def test_proofs_are_short_and_fail_while_the_fault_lives(checked, proved, tmp_path):
    assert {one["impact"] for one in checked.findings()} == {None}
    assert {one["id"] for one in proved.findings()} == {one["id"] for one in checked.findings()}
    impacts = {
        name: serious(proved, name)[0]["impact"] for name in ("twice", "strided", "unguarded")
    }
    assert impacts == {"twice": "wrong", "strided": "error", "unguarded": "error"}
    scripts = {(proved.out / one["proof"]).read_text() for one in proved.findings() if one["proof"]}
    assert all(script.count("\n") <= 30 for script in scripts)
    source = (DATA / "origin_ops.py").read_text()
    (tmp_path / "origin_ops.py").write_text(source.replace("zeros, twice_wrong", "zeros, zeros"))
    mended = (
        (proved.out / serious(proved, "twice")[0]["proof"])
        .read_text()
        .replace(str(DATA), str(tmp_path))
    )
    for number, script in enumerate([mended, *scripts]):
        (tmp_path / f"{number:02}.py").write_text(script)
    statuses = [status for status, _ in run_scripts(sorted(tmp_path.glob("[0-9]*.py")))]
    assert statuses == [0] + [1] * len(scripts)


def test_reports_open_with_the_worst_on_ordinary_input(proved):
    by_id = {one["id"]: one for one in proved.findings()}
    ranked = [by_id[one] for one in proved.summary["ranking"]]
    assert ranked[0]["impact"] == "wrong" and ranked[0]["oddities"] == []
    assert ranked.index(serious(proved, "empty_only")[0]) > 3
    assert ranked[0]["id"] in proved.stdout.splitlines()[2]
    markdown = (proved.out / "summary.md").read_text()
    assert markdown.index(ranked[0]["id"]) < markdown.index("Inductor cannot run here")


def test_the_script_of_an_unproved_report_shows_both_sides(checked, tmp_path):
    report = (checked.out / serious(checked, "strided")[0]["case"]).with_name("bug.md").read_text()
    assert "### Versions" in report and "PyTorch version:" in report
    (tmp_path / "script.py").write_text(re.search(r"```python\n(.*?)```", report, re.S)[1])
    ((status, output),) = run_scripts([tmp_path / "script.py"])
    eager, fake = (line.partition(":")[2].strip() for line in output.splitlines()[-2:])
    assert status == 0 and "strides" in eager and eager != fake
