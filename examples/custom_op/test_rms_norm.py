import torch
import torch_conform
from rms_norm import rms_norm


def test_rms_norm_conforms():
    torch_conform.assert_conforms(rms_norm, examples=[(torch.randn(4, 8), torch.randn(8))])
