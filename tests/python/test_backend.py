"""The installed C++ package, as a runtime's author uses it."""

import json
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT, tensor, write_cases

CRASH = """if (x.size() == 1 && x[0] == 77) x.resize(1 << 28);
  if (x.size() > 2) *static_cast<volatile int*>(nullptr) = 1;
  for (float& value : x)"""


@pytest.fixture(scope="module")
def tinyrt(tmp_path_factory):
    """The example, built outside the checkout, with a crash planted beside its own mistake."""
    folder = tmp_path_factory.mktemp("backend")
    shutil.copytree(ROOT / "examples/backend", folder / "source")
    main = folder / "source/main.cpp"
    main.write_text(main.read_text().replace("for (float& value : x)", CRASH))
    for step in (
        ["--install", ROOT / "build", "--prefix", folder / "prefix"],
        ["-S", "source", "-B", "build", f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}"],
        ["--build", "build"],
    ):
        subprocess.run(["cmake", *step], cwd=folder, check=True)

    def run(*arguments):
        done = subprocess.run(
            [folder / "build/tinyrt-conform", *arguments, "--out", "conform-out"], cwd=folder
        )
        run.summary = json.loads((folder / "conform-out/summary.json").read_text())
        findings = run.summary["findings"]
        assert done.returncode == (1 if findings else 2)
        serious = [one for one in findings if one["severity"] != "low"]
        return {(one["op"], one["kind"]): folder / "conform-out" / one["case"] for one in serious}

    return run


@pytest.mark.parametrize("command", ["check", "fuzz"])
def test_its_mistakes_are_found_and_shrunk(tinyrt, command):
    found = tinyrt(command, "--dtype", "float32", "--cases", "500")
    assert set(found) == {("aten::add.Tensor", "value"), ("aten::relu.default", "crash")}
    smallest = json.loads(found["aten::add.Tensor", "value"].read_text())["args"]
    assert len(smallest["self"]["values"]) == 1 and smallest["alpha"] != 1
    assert set(tinyrt("replay", found["aten::add.Tensor", "value"])) == {
        ("aten::add.Tensor", "value")
    }


def test_its_kernels_have_no_more_than_the_memory_of_a_call(tinyrt, tmp_path):
    cases = write_cases(tmp_path, [("aten::relu", {"self": tensor(1, fill=77)})], subject="tinyrt")
    assert tinyrt("replay", cases, "--call-memory", "64") == {}
    assert tinyrt.summary["ops"][0]["no_verdict"] == {"out-of-memory": 1}


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("conform fu", "fuzz"),
        ("conform replay --fail", "--fail-on"),
        ("conform --op aten::rsub.Tensor_", "rsub.Tensor_out"),
    ],
)
def test_bash_completes(line, choices):
    script = """source <("$0" completion); COMP_LINE=$1 COMP_POINT=${#1}
    _conform "$0"; echo "${COMPREPLY[*]}" """
    assert (
        subprocess.check_output(["bash", "-c", script, PROGRAM, line], text=True).strip() == choices
    )
