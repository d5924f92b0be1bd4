"""The program as users call it, on the built-in pair."""

import json
import signal
import subprocess
import time
import venv

import pytest
from conftest import DATA, PROGRAM, ROOT

CASE = {
    "format": 1,
    "op": "aten::add.Tensor",
    "args": {"self": {"dtype": "float16", "sizes": [2]}, "other": {"same_as": "self"}},
}


def write(path, content):
    path.write_text(json.dumps(content))
    return path


def test_a_clean_run_writes_the_results_folder(conform):
    run = conform("--op", "torch.ops.aten.rsub", "--no-torch", "--cases", 50, "--seed", 7)
    assert run.status == 0
    assert "Left out torch-fake" in run.stdout
    assert {"summary.json", "junit.xml", "report.html"} <= {p.name for p in run.out.iterdir()}
    assert run.summary["complete"] and run.summary["seed"] == 7
    assert [op["cases"] for op in run.summary["ops"]] == [50] * 4


def test_a_python_without_torch_leaves_the_built_in_pair(conform, tmp_path):
    venv.create(tmp_path)
    python = tmp_path / "bin/python"
    run = conform("--op", "round.default", "--python", python, "--cases", 20, PYTHONPATH="")
    assert run.status == 0
    assert "has no PyTorch" in " ".join(run.stdout.split())
    asked = conform("--op", "round", "--python", python, "--subject", "torch-fake", PYTHONPATH="")
    assert asked.status == 2
    assert "has no PyTorch" in asked.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--op aten::rsbu", "did you mean 'aten::rsub'"),
        ("--op rsub.Tensr", "did you mean 'aten::rsub.Tensor'"),
        ("--op mylib::thing", "--import"),
        ("--op rsub --case 5", "did you mean '--cases'"),
        ("--op rsub --cases many", "--cases: 'many' is not a whole number"),
        ("--op rsub --time soon", "--time: 'soon' is not a duration"),
        ("--op rsub --dtype flaot16", "did you mean 'float16'"),
        ("--op rsub --subject metaop", "did you mean 'metaops'"),
        ("--op rsub --subject torch-fake", "--no-torch"),
        ("--op rsub --known nowhere.json", "cannot read nowhere.json"),
        ("--op rsub --out /dev/null/out", "/dev/null/out"),
        ("--op @nowhere.txt", "cannot read nowhere.txt"),
        ("--op aten::lgamma", "no case was compared"),
        ("--cases 5", "--op is required"),
        ("repaly case.json", "did you mean 'replay'"),
        ("replay nowhere.json", "cannot read nowhere.json"),
    ],
)
def test_bad_input_exits_2_with_its_cause(conform, arguments, cause):
    run = conform(*arguments.split(), "--no-torch")
    assert run.status == 2
    assert cause in run.stderr


def test_an_interpreter_that_is_not_there_is_an_error(conform):
    run = conform("--op", "rsub", "--python", "no-such-python")
    assert run.status == 2
    assert "cannot run the interpreter 'no-such-python'" in run.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_operators_is_read_as_people_save_it(conform, tmp_path, encoding):
    listed = tmp_path / "ops.txt"
    listed.write_bytes("# mine\r\nrsub.Tensor\r\n\r\naten::expand  # too\r\n".encode(encoding))
    run = conform("list", "--json", "--no-torch", "--op", f"@{listed}")
    ops = json.loads(run.stdout)["ops"]
    assert [op["op"] for op in ops] == ["aten::expand.default", "aten::rsub.Tensor"]
    assert ops[0]["implementations"] == ["metaops", "oracle"]


def test_one_bad_file_in_a_folder_is_reported_and_the_rest_run(conform, tmp_path):
    write(tmp_path / "good.json", CASE)
    write(tmp_path / "bad.json", CASE | {"args": {"self": 1, "othr": 2}})
    run = conform("replay", tmp_path, "--no-torch")
    assert run.status == 2
    assert "bad.json" in run.stderr and "did you mean 'other'" in run.stderr
    assert [op["compared"] for op in run.summary["ops"]] == [1]


def test_flags_override_the_pair_of_a_case_file(conform):
    pair = ("--subject", "metaops", "--reference", "oracle")
    run = conform("replay", DATA / "formats/case-1.json", *pair)
    assert run.status == 0
    assert run.summary["ops"][0]["subject"] == "metaops"


def test_an_interrupted_run_keeps_its_results(tmp_path):
    command = [
        PROGRAM,
        "--op",
        "add.Tensor",
        "--no-torch",
        "--time",
        "10m",
        "--out",
        tmp_path / "o",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (tmp_path / "o").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert json.loads((tmp_path / "o/summary.json").read_text())["complete"] is False


def test_our_halves_agree_on_the_regressions(conform):
    folder = ROOT / "corpus/regressions"
    run = conform("replay", folder, "--no-torch", "--known", "none", "--fail-on", "low")
    assert not run.findings()
    assert sum(op["cases"] for op in run.summary["ops"]) == len(list(folder.glob("*.json")))
