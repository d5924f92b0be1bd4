"""Records, replays and checks the graphs of GPT-2, ResNet-18 and a small Llama.

It needs transformers and timm in the interpreter that --python names. Weights are random.
"""

from __future__ import annotations

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import torch
import torch_conform
from _conform import PROGRAM, conform

MODELS = ("gpt2", "resnet18", "llama")


def model_and_input(name: str) -> tuple[Any, torch.Tensor]:
    import timm
    import transformers

    if name == "resnet18":
        return timm.create_model(name), torch.randn(2, 3, 224, 224)
    small = {
        "hidden_size": 256,
        "intermediate_size": 688,
        "num_hidden_layers": 4,
        "num_attention_heads": 8,
        "num_key_value_heads": 2,
    }
    config = transformers.AutoConfig.for_model(
        name, use_cache=False, **(small if name == "llama" else {})
    )
    return transformers.AutoModelForCausalLM.from_config(config), torch.randint(1000, (2, 32))


def train(name: str) -> None:
    model, batch = model_and_input(name)
    torch.set_num_threads(1)
    times = []
    for _ in range(4):
        start = time.process_time()
        loss = (
            model(batch).logsumexp(1).mean()
            if name == "resnet18"
            else model(batch, labels=batch).loss
        )
        loss.backward()
        times.append(time.process_time() - start)
    print(times[0], statistics.median(times[1:]))


def check_graph(name: str) -> None:
    model, batch = model_and_input(name)
    dynamic = ({0: torch.export.Dim("batch", max=64)},)
    program = torch.export.export(model.eval(), (batch,), dynamic_shapes=dynamic)
    result = torch_conform.check_graph(program, (batch,))
    print(f"  {len(program.graph.nodes)} nodes at {result.sizes}: {result}")


def record_and_replay(name: str, python: str) -> None:
    with tempfile.TemporaryDirectory() as corpus:
        step = [python, __file__, "--train", name]
        plain, recorded = (
            [float(word) for word in subprocess.check_output(command).split()[-2:]]
            for command in (step, [str(PROGRAM), "record", "--corpus", corpus, "--", *step])
        )
        print(
            f"{name}: recording takes {recorded[0] / plain[0]:.2f} times the first step, "
            f"and {recorded[1] / plain[1]:.2f} times a later one"
        )
        summary = conform("replay", corpus, "--python", python, "--subject", "torch-fake")
        calls = len(list(Path(corpus).rglob("*.json")))
    ops = summary["ops"]
    print(f"  {calls} calls of {len(ops)} overloads, {sum(op['compared'] for op in ops)} compared")
    reasons: Counter[str] = Counter()
    for op in ops:
        for count, reason in re.findall(r"(\d+) not compared, as ([^;]*)", op.get("reason", "")):
            reasons[reason] += int(count)
    for reason, number in reasons.items():
        print(f"  {number} not compared: {reason}")
    for one in summary["findings"]:
        print(" ", "known" if one["known"] else "new", one["count"], one["op"], one["message"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--train", choices=MODELS, help=argparse.SUPPRESS)
    parser.add_argument("--graph", choices=MODELS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.train or options.graph:
        return train(options.train) if options.train else check_graph(options.graph)
    if subprocess.run(
        [options.python, "-c", "import timm, transformers"], capture_output=True
    ).returncode:
        return print("left out: it needs --python with transformers and timm")
    for name in MODELS:
        record_and_replay(name, options.python)
        sys.stdout.flush()
        subprocess.run([options.python, __file__, "--graph", name], check=True)


if __name__ == "__main__":
    main()
