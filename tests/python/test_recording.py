"""conform record, what is done with its corpus, and the export of cases."""

import json

import pytest
import torch
from conftest import DATA, PYTHON

TRAIN = """
import threading, torch
SECRET = 4242
model = torch.nn.Sequential(torch.nn.Embedding(5000, 64), torch.nn.Linear(64, 3))
optimizer = torch.optim.Adam(model.parameters(), foreach=False)
for step in range(12):
    model(torch.tensor([SECRET] * 40)).logsumexp(1).sum().backward()
    optimizer.step()
thread = threading.Thread(target=lambda: torch.ones(2).erf())
thread.start(), thread.join()
torch.eye(2).to_sparse().coalesce().values()
print("trained")
"""


def cases_in(corpus):
    return [json.loads(path.read_text()) for path in corpus.rglob("*.json")]


@pytest.fixture(scope="module")
def recorded(conform, tmp_path_factory):
    corpus = tmp_path_factory.mktemp("recorded") / "my corpus é"
    run = conform("record", "--corpus", corpus, "--", PYTHON, "-c", TRAIN)
    assert (run.status, run.stdout) == (0, "trained\n"), run.stderr
    return corpus, run.stderr


def test_forward_backward_and_threads_are_recorded_without_data(recorded):
    corpus, said = recorded
    cases = cases_in(corpus)
    assert {
        "aten::addmm.default",
        "aten::embedding_dense_backward.default",
        "aten::erf.default",
    } <= {case["op"] for case in cases}
    assert f"recorded {len(cases)} distinct calls" in said
    assert "only dense tensors" in said and "only in floats" in said
    assert '"values"' not in json.dumps(cases)


def test_every_recorded_call_replays(conform, recorded):
    run = conform("replay", recorded[0], "--subject", "torch-fake")
    ops = run.summary["ops"]
    assert sum(op["cases"] for op in ops) == len(cases_in(recorded[0]))
    assert all(op["compared"] == op["cases"] or run.findings(op=op["op"]) for op in ops)
    assert sum(op["compared"] for op in ops) >= 0.95 * sum(op["cases"] for op in ops)


def test_a_check_explores_around_them_at_small_sizes(conform, recorded):
    # The oracle takes no tensor as large as the recorded one.
    folder = recorded[0] / "aten.embedding.default"
    assert conform("replay", folder, "--no-torch").summary["ops"][0]["compared"] == 0
    (op,) = conform("--corpus", folder, "--no-torch", "--cases", 1).summary["ops"]
    assert (op["op"], op["compared"]) == ("aten::embedding.default", 1)


def test_values_are_stored_when_asked_for_and_a_failing_command_is_an_error(conform, tmp_path):
    script = "import torch; torch.tensor([4242]).neg(); raise SystemExit(3)"
    run = conform("record", "--corpus", tmp_path, "--values", "--", PYTHON, "-c", script)
    assert run.status == 2 and "status 3" in run.stderr
    assert cases_in(tmp_path / "aten.neg.default")[0]["args"]["self"]["values"] == [4242]


def test_exported_samples_are_valid_calls_with_the_cases_layouts(conform):
    run = conform(
        "export",
        DATA / "floor-divide-transposed.json",
        DATA / "reported/index-select-permuted-stride.json",
        DATA / "formats/case-1.json",
    )
    exec(run.stdout, module := {})
    for name, operator in (("div_Tensor_mode", "div"), ("index_select", "index_select")):
        (sample,) = module[f"sample_inputs_{name}"](None, "cpu", torch.float64, True)
        assert sample.input.dtype == torch.float64 and sample.input.requires_grad
        assert not all(
            one.is_contiguous() for one in (sample.input, *sample.args) if torch.is_tensor(one)
        )
        assert (
            getattr(torch.ops.aten, operator)(sample.input, *sample.args, **sample.kwargs).dtype
            == torch.float64
        )
