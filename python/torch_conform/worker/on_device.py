"""PyTorch's eager kernels on any device, by its name."""

from __future__ import annotations

from typing import Any

import torch

from .devices import call_on, moved
from .errors import pytorch_failure


class OnDevice:
    device = "cpu"

    def hold(self, name: str, x: torch.Tensor, device: Any = None) -> torch.Tensor:
        return x if x.device == torch.device(self.device) else moved(x, self.device)

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        returned = call_on(self.device, op, args, kwargs)
        # Else an error would come out of a later call.
        module = getattr(torch, torch.device(self.device).type, None)
        getattr(module, "synchronize", lambda: None)()
        return returned


def subject_fields(name: str) -> dict[str, Any]:
    """For a name such as torch-mps. Raises KeyError if that is no device's."""
    kind = name.removeprefix("torch-")
    try:
        device = torch.device(kind, 0)
    except RuntimeError:
        raise KeyError(name) from None
    if kind == name:
        raise KeyError(name)

    def obstacle() -> str | None:
        is_available = getattr(
            getattr(torch, kind, None), "is_available", lambda: hasattr(torch, kind)
        )
        return None if is_available() else f"this PyTorch sees no {kind} device"

    return {
        "run": type("OnDevice", (OnDevice,), {"device": str(device)}),
        "devices": "own",
        "usual_cases": 500,
        "obstacle": obstacle,
        "sort_error": pytorch_failure,
    }
