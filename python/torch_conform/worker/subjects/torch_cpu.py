"""PyTorch's eager kernels."""

from __future__ import annotations

from typing import Any

from ..errors import pytorch_failure
from ..subject import subject


@subject(
    "torch-cpu", all_dtypes=True, usual_cases=500, autograd="backward", sort_error=pytorch_failure
)
def torch_cpu(op: Any, args: Any, kwargs: Any) -> Any:
    return op(*args, **kwargs)
