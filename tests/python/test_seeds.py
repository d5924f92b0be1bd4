"""The seed corpus, and the recorder that builds it."""

import collections
import json
import math
import os
import signal

import pytest
import torch
from torch_conform.cases import UnrepresentableError, by_name, case_of, to_line
from torch_conform.seeds.admission import admit, is_accepted
from torch_conform.seeds.growth import Corpus
from torch_conform.seeds.isolation import isolated_map
from torch_conform.seeds.operators import CORPUS, callable_overloads
from torch_conform.seeds.programs import programs
from torch_conform.seeds.rebuild import arguments_of
from torch_conform.seeds.recorder import record
from torch_conform.seeds.resizing import resized_calls
from torch_conform.seeds.selection import Candidate, pick, tensors_of
from torch_conform.worker.catalog import find_operator

aten = torch.ops.aten
LINES = (CORPUS / "seeds" / "aten.jsonl").read_text().splitlines()
SEEDS = [json.loads(line) for line in LINES]
COUNTS = collections.Counter(seed["op"] for seed in SEEDS)
pinned = pytest.mark.skipif(
    not torch.__version__.startswith("2.14.1"), reason="the corpus is of PyTorch 2.14.1"
)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """OpenMP's thread pool does not survive a fork."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def case(operator, *args, **kwargs):
    return case_of(operator, by_name(operator, args, kwargs), max_values=100)


def test_corpus_is_sorted_compact_and_small():
    assert list(COUNTS) == sorted(COUNTS)
    assert max(COUNTS.values()) <= 6
    assert len(set(LINES)) == len(LINES)
    assert sum(map(len, LINES)) < 3_000_000
    for line, seed in zip(LINES, SEEDS, strict=True):
        assert line == to_line({"format": 1, "op": seed["op"], "args": seed["args"]})
        assert all(math.prod(tensor["sizes"]) <= 4096 for tensor in tensors_of(seed))


@pinned
def test_corpus_reaches_most_of_aten_and_all_of_core():
    core = {op for op in callable_overloads() if torch.Tag.core in find_operator(op).tags}
    assert len(core) > 150
    assert core - COUNTS.keys() == set()
    assert len(COUNTS) >= 2700
    assert COUNTS.keys() <= callable_overloads()


def test_operators_that_touch_the_world_are_not_callable():
    banned = {
        "aten::from_file.out",
        "aten::_print.default",
        "aten::_cufft_clear_plan_cache.default",
    }
    assert not banned & callable_overloads()


@pinned
@pytest.mark.long
def test_eager_accepts_every_seed():
    verdicts = isolated_map(is_accepted, SEEDS)
    assert [line for line, accepted in zip(LINES, verdicts, strict=True) if not accepted] == []


@pinned
def test_every_program_runs():
    table = programs()
    outcomes = isolated_map(lambda program: [program()] and True, table)
    assert [program for program, ran in zip(table, outcomes, strict=True) if not ran] == []


def test_case_leaves_out_defaults_but_tells_scalars_apart():
    x = torch.tensor([1.5, math.inf])
    assert case(aten.add.Tensor, x, x, alpha=1)["args"] == {
        "self": {"dtype": "float32", "sizes": [2], "values": [1.5, {"float": "inf"}]},
        "other": {"same_as": "self"},
    }
    assert to_line(case(aten.add.Tensor, x, 2j, alpha=1.0)).endswith(
        '"other":{"complex":[0.0,2.0]},"alpha":1.0}}'
    )


def test_strided_tensors_and_enumerations_survive_a_round_trip():
    x = torch.arange(24).view(2, 3, 4).transpose(0, 2)[1::2]
    options = {"dtype": torch.float16, "memory_format": torch.contiguous_format}
    rebuilt = arguments_of(json.loads(to_line(case(aten._to_copy.default, x, **options))))
    y = rebuilt.pop("self")
    assert (y.tolist(), y.stride(), y.storage_offset()) == (x.tolist(), x.stride(), 1)
    assert rebuilt == options


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        ("float32", [1 / 32, 13 / 32, 25 / 32, 6 / 32]),
        ("int8", [2, 2, 2, 1]),
        ("bool", [True, True, True, False]),
    ],
)
def test_default_data_is_that_of_the_case_format(dtype, expected):
    seed = {"op": "aten::clone.default", "args": {"self": {"dtype": dtype, "sizes": [4]}}}
    assert arguments_of(seed)["self"].tolist() == expected


def test_a_sparse_tensor_is_unrepresentable():
    with pytest.raises(UnrepresentableError, match="dense"):
        case(aten.clone.default, torch.eye(2).to_sparse())


def test_admission_keeps_float_values_only_where_they_matter():
    matrix = torch.eye(3)
    assert "values" in admit(case(aten.linalg_cholesky.default, matrix))["args"]["self"]
    assert "values" not in admit(case(aten.sin.default, matrix))["args"]["self"]
    assert admit(case(aten.mm.default, matrix, torch.ones(2, 2))) is None


def test_admission_gives_out_its_final_sizes():
    seed = admit(case(aten.mm.out, torch.ones(2, 3), torch.ones(3, 4), out=torch.ones(0)))
    assert seed["args"]["out"] == {"dtype": "float32", "sizes": [2, 4]}


def test_resizing_shrinks_sizes_and_tells_them_apart():
    [resized] = resized_calls(case(aten.mm.default, torch.ones(20, 30), torch.ones(30, 40)))
    assert [tensor["sizes"] for tensor in tensors_of(resized.case)] == [[2, 3], [3, 4]]
    [resized] = resized_calls(case(aten.sin.default, torch.ones(20, 20)))
    assert resized.case["args"]["self"]["sizes"] == [3, 2]


def test_selection_takes_one_call_of_each_structure_and_no_empty_one():
    shapes = [(0, 2, 2, 2), (4, 4), (2, 3), (2, 3, 4)]
    candidates = [Candidate.of(case(aten.sin.default, torch.ones(shape))) for shape in shapes]
    assert pick(candidates, 6) == candidates[2:]


def test_isolation_pins_a_death_on_its_item():
    def work(number):
        if number == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return 12 // number

    assert isolated_map(work, [1, 2, 3, 0, 4]) == [12, None, 4, None, 3]


@pinned
@pytest.mark.long
def test_one_call_grows_into_its_parts_relatives_and_backwards():
    x = torch.rand(2, 3, 4, 5)
    corpus = Corpus()
    corpus.grow(record(lambda: torch.nn.functional.max_pool2d(x, 2)))
    assert corpus.reached() >= {
        "aten::max_pool2d.default",
        "aten::max_pool2d_with_indices.default",
        "aten::max_pool2d_with_indices.out",
        "aten::max_pool2d_with_indices_backward.default",
        "aten::max_pool2d_with_indices_backward.grad_input",
    }
