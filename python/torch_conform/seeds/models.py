"""Prints corpus/operators/in-models.txt: what a step of training calls in well-known models.

It needs transformers. The models are cut down to one or two layers, and their weights are random.
"""

from __future__ import annotations

from typing import Any

import torch

TEXT = "bert gpt2 llama mixtral gemma2 t5 bart deberta-v2 longformer mamba xlnet".split()
IMAGES = "resnet mobilenet_v2 efficientnet convnext vit swin segformer dpt yolos".split()
SPEECH = "wav2vec2 whisper".split()
SMALL = {
    **dict.fromkeys(("num_hidden_layers", "encoder_layers", "decoder_layers", "num_layers"), 2),
    **dict.fromkeys(("intermediate_size", "num_local_experts"), 8),
}


def inputs_for(name: str, config: Any) -> dict[str, torch.Tensor]:
    tokens = torch.randint(3, 100, (2, 16))
    inputs = {"decoder_input_ids": tokens} if config.is_encoder_decoder else {}
    if name in TEXT:
        return inputs | {"input_ids": tokens, "attention_mask": (tokens > 10).long()}
    if name in IMAGES:
        size = 384 if name == "dpt" else 224
        return {"pixel_values": torch.randn(2, 3, size, size)}
    if name == "whisper":
        return inputs | {
            "input_features": torch.randn(1, 80, 3000),
            "decoder_input_ids": tokens[:1],
        }
    return {"input_values": torch.randn(2, 8000)}


def train(name: str) -> None:
    import transformers

    config = transformers.AutoConfig.for_model(name)
    changes = {key: n for key, n in SMALL.items() if key in vars(config) and name != "dpt"}
    if name in ("llama", "mixtral", "gemma2"):
        changes |= {"hidden_size": 256, "vocab_size": 1000, "pad_token_id": 0}
    config = transformers.AutoConfig.for_model(name, **changes)
    model = transformers.AutoModel.from_config(config).train()
    logits = model(**inputs_for(name, config))[0].flatten(1)
    torch.nn.functional.cross_entropy(logits, logits.argmax(1)).backward()
    weights = list(model.parameters())[-4:]
    torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
    torch.optim.AdamW(weights, foreach=True).step()
    torch.multinomial(logits.detach().topk(5).values.softmax(-1), 1)


def main() -> None:
    names = [*TEXT, *IMAGES, *SPEECH]
    called: set[str] = set()
    for name in names:
        with torch.profiler.profile() as profile:
            train(name)
        called |= {event.name for event in profile.events() if event.name.startswith("aten::")}
    print(f"# What these architectures of transformers call in training: {', '.join(names)}.")
    print("# Rebuilt by: python -m torch_conform.seeds.models")
    print(*sorted(called), sep="\n")


if __name__ == "__main__":
    main()
