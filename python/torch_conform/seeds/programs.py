"""Small programs for the operators that neither PyTorch's samples nor their relatives reach.

Only forward calls are needed, in one overload: the rest is derived as for any other seed.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import rand, tensor

Program = Callable[[], object]
Programs = Iterator[Program]
aten = torch.ops.aten


def programs() -> list[Program]:
    torch.default_generator.manual_seed(0)
    tables = (
        _convolutions,
        _convolution_backends,
        _resampling,
        _norms,
        _losses,
        _recurrent,
        _attention,
        _products,
        _optimizers,
        _quantization,
        _sparse,
        _ragged,
        _random,
        _views,
    )
    return [program for table in tables for program in table()]


def calls(names: str, *args: Any, **kwargs: Any) -> Programs:
    """A call of each of the operators, with the same arguments."""
    for name in names.split():
        yield functools.partial(operator.attrgetter(name)(aten), *args, **kwargs)


def _ones(dtype: torch.dtype, *sizes: int) -> torch.Tensor:
    return torch.ones(sizes, dtype=dtype)


def _convolutions() -> Programs:
    """The samples have these, but mostly with equal sizes or a batch of one."""
    for dims, groups, transposed in itertools.product((1, 2, 3), (1, 2), (False, True)):
        x, kernel = rand(2, 4, *(7, 5, 3)[:dims]), (3, 2, 1)[:dims]
        channels = (4, 6 // groups) if transposed else (6, 4 // groups)
        window = ([groups] * dims, [1] * dims, [1] * dims, transposed, [0] * dims, groups)
        bias = rand(6) if groups == 1 else None
        yield from calls("convolution", x, rand(*channels, *kernel), bias, *window)


def _convolution_backends() -> Programs:
    for bias, step in ((rand(4), 1), (None, 2)):
        for dims, image, kernel in ((2, (5, 6), [3, 2]), (3, (4, 5, 6), [2, 3, 2])):
            x, weight, steps, pads = (
                rand(2, 3, *image),
                rand(4, 3, *kernel),
                [step] * dims,
                [1] * dims,
            )
            slow = "thnn_conv2d" if dims == 2 else "slow_conv3d"
            yield from calls(
                f"{slow} slow_conv_dilated{dims}d", x, weight, kernel, bias, steps, pads
            )
            yield from calls(
                f"slow_conv_dilated{dims}d", x, weight, kernel, bias, pads, pads, steps
            )
            transposed = (x, rand(3, 4, *kernel), kernel, bias, steps, pads, [step - 1] * dims)
            yield from calls(f"slow_conv_transpose{dims}d", *transposed)
            yield from calls("mkldnn_convolution", x, weight, bias, pads, steps, [1] * dims, 1)
        yield from calls("conv_tbc", rand(6, 5, 3), rand(2, 3, 4), rand(4), step - 1)
    yield from calls("conv_tbc_backward", rand(5, 5, 4), rand(6, 5, 3), rand(2, 3, 4), rand(4), 0)


def _resampling() -> Programs:
    image, volume = rand(2, 3, 4, 5), rand(2, 3, 4, 5, 6)
    antialiased = "_upsample_bilinear2d_aa _upsample_bicubic2d_aa _upsample_lanczos2d_aa"
    for corners in (False, True):
        yield from calls(antialiased, image, [6, 7], corners, None)
        yield from calls(antialiased, image, None, corners, [1.5, 0.5])
        yield from calls("affine_grid_generator", rand(4, 2, 3), [4, 7, 5, 6], corners)
        yield from calls("affine_grid_generator", rand(2, 3, 4), [2, 8, 5, 6, 7], corners)
    for mode in range(3):
        yield from calls(
            "_grid_sampler_2d_cpu_fallback", image, rand(2, 6, 7, 2), mode, mode, mode == 1
        )
    for mode in range(4):
        for x, dims in ((image, 2), (image[0], 2), (volume, 3), (volume[0], 3)):
            yield from calls("_pad_enum", x, [1, 2, 0, 3, 2, 1][: 2 * dims], mode)


def _norms() -> Programs:
    for x in (rand(2, 3), rand(2, 3, 4), rand(2, 3, 4, 5)):
        for affine in (rand(3), None):
            running = (affine, affine, rand(3), rand(3), 0.1, 1e-5)
            yield from calls(
                "_native_batch_norm_legit_no_training _batch_norm_no_update", x, *running
            )
            yield from calls("batch_norm_update_stats", x, affine, affine, 0.1)
        saved = (*rand(5, 3), True, 1e-5, [True] * 3, _ones(torch.uint8, 0))
        yield from calls("_batch_norm_impl_index_backward", 0, x, x, *saved)
        gain = rand(2, *[1] * (x.dim() - 1))
        yield from calls("_weight_norm", x, gain, 0)
        yield from calls("_weight_norm_differentiable_backward", x, x, gain, gain, 0)
        yield from calls("norm_except_dim", x, 2, 1)
        yield from calls("frobenius_norm nuclear_norm", x, [0, 1], x.dim() == 3)
        yield from calls("_masked_softmax", x, x > 0.5, x.dim() - 1, 2)
    yield from calls("linalg_cond", rand(2, 3, 3), "fro")


def _losses() -> Programs:
    log_probs, lengths = rand(6, 2, 5).log_softmax(2), ([6, 5], [3, 2])
    for targets, reduction in ((tensor([[1, 2, 3], [2, 4, 1]]), 1), (tensor([1, 2, 3, 2, 4]), 0)):
        for given in (lengths, map(tensor, lengths)):
            arguments = (log_probs, targets, *given, 0)
            yield from calls("ctc_loss", *arguments, reduction, reduction == 0)
            yield from calls("_ctc_loss", *arguments, reduction == 0)


def _recurrent() -> Programs:
    batch_sizes, hidden = tensor([2, 2, 2, 1]), rand(2, 3)
    for (name, gates), ways, biased in itertools.product(
        (("rnn_tanh", 1), ("rnn_relu", 1), ("gru", 3), ("lstm", 4)), (1, 2), (True, False)
    ):
        weights = [rand(3 * gates, 5), rand(3 * gates, 3), *rand(2 * biased, 3 * gates)] * ways
        state = list(rand(2, ways, 2, 3)) if name == "lstm" else rand(ways, 2, 3)
        yield from calls(
            name, rand(7, 5), batch_sizes, state, weights, biased, 1, 0.0, False, ways == 2
        )
    for gru, lstm in ((rand(2, 9), rand(2, 12)), ((None, None), (None, None))):
        yield from calls(
            "_thnn_differentiable_gru_cell_backward", hidden, *rand(2, 2, 9), hidden, *gru
        )
        cell = (hidden, hidden, *rand(2, 2, 12), *lstm, hidden, hidden)
        yield from calls("_thnn_differentiable_lstm_cell_backward", *cell)
    for first in (False, True):
        padded = rand(2, 4, 5) if first else rand(4, 2, 5)
        yield from calls("_pack_padded_sequence", padded, tensor([4, 3]), first)
        yield from calls("_pad_packed_sequence", rand(7, 5), batch_sizes, first, 0.0, 4)
        yield from calls("pad_sequence", [rand(2, 3), rand(4, 3)], first)


def _attention() -> Programs:
    x, projections = rand(2, 3, 4), (4, 2, rand(12, 4), rand(12), rand(4, 4), rand(4))
    feed_forward = (*rand(4, 4), rand(5, 4), rand(5), rand(4, 5), rand(4))
    for mask, kind in ((None, None), (rand(2, 3) > 0.7, 1), (rand(3, 3) > 0.7, 0)):
        flag = kind == 1
        yield from calls(
            "_native_multi_head_attention", x, x, x, *projections, mask, not flag, True, kind
        )
        layer = (*projections, flag, flag, 1e-5, *feed_forward, mask, kind)
        yield from calls("_transformer_encoder_layer_fwd", x, *layer)
    yield from calls("_transform_bias_rescale_qkv", rand(2, 3, 12), rand(12), 2)
    heads = (rand(2, 3, 4, 6), *rand(2, 2, 3, 5, 6))
    fronts = "scaled_dot_product_attention _scaled_dot_product_attention_math _fused_sdp_choice"
    for options in ({}, {"is_causal": True, "scale": 0.5}, {"attn_mask": rand(4, 5)}):
        yield from calls(f"{fronts} _scaled_dot_product_flash_attention_for_cpu", *heads, **options)


def _products() -> Programs:
    for gelu in (False, True):
        yield from calls("_addmm_activation", rand(4), rand(2, 3), rand(3, 4), use_gelu=gelu)
    yield from calls("_int_mm", _ones(torch.int8, 2, 3), _ones(torch.int8, 3, 4))
    yield from calls("_grouped_mm", rand(2, 3, 4), rand(2, 4, 8))
    yield from calls("_grouped_mm", rand(5, 4), rand(2, 4, 8), tensor([2, 5], dtype=torch.int32))
    yield from calls("_compute_linear_combination", rand(2, 3, 4), rand(5, 2))
    yield from calls("float_power_", rand(2, 3).double(), rand(3))
    yield from calls("chain_matmul", [rand(2, 3), rand(3, 4), rand(4, 5)])
    yield from calls("glu_jvp", rand(3, 2), *rand(2, 3, 4), 1)
    yield from calls(
        "glu_backward_jvp", rand(3, 4), rand(3, 2), rand(3, 4), rand(3, 2), rand(3, 4), 1
    )


def _optimizers() -> Programs:
    def group() -> list[torch.Tensor]:
        return [rand(2, 3), rand(4)]

    for flag in (False, True):
        steps, common = list(torch.ones(2)), {"lr": 0.1, "weight_decay": 0.01, "maximize": flag}
        adam = (group(), group(), group(), group(), group() if flag else [], steps)
        betas = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "amsgrad": flag}
        yield from calls("_fused_adam_ _fused_adamw_", *adam, **betas, **common)
        yield from calls("_fused_adagrad_", *adam[:3], steps, lr_decay=0.1, eps=1e-8, **common)
        momentum = {"momentum": 0.9, "dampening": 0.0, "nesterov": flag, "is_first_step": flag}
        yield from calls("_fused_sgd_", *adam[:3], **momentum, **common)
    yield from calls("_foreach_addcdiv _foreach_addcmul", group(), group(), group(), rand(2))
    yield from calls("_amp_foreach_non_finite_check_and_unscale_", group(), *rand(2, 1))
    yield from calls("_amp_update_scale_", rand(1), _ones(torch.int32, 1), rand(1), 2.0, 0.5, 3)


def _quantization() -> Programs:
    x, scales, points = rand(2, 3, 4), rand(3), _ones(torch.int32, 3)
    yield from calls("fake_quantize_per_tensor_affine", x, 0.1, 1, 0, 255)
    yield from calls("fake_quantize_per_tensor_affine", x, scales[:1], points[:1], 0, 255)
    yield from calls("fake_quantize_per_channel_affine", x, scales, points, 1, 0, 255)
    yield from calls("_fake_quantize_learnable_per_tensor_affine", x, rand(1), rand(1), 0, 255)
    yield from calls("_fake_quantize_learnable_per_channel_affine", x, scales, rand(3), 1, 0, 255)
    for rows in (1, 2):
        observed = (*_ones(torch.int64, 2, 1), *rand(3, rows), _ones(torch.int32, rows))
        yield from calls("fused_moving_avg_obs_fake_quant", x, *observed, 0.01, 0, 255, 0, rows > 1)
    yield from calls("quantize_per_tensor", x, 0.1, 1, torch.quint8)
    yield from calls("quantize_per_tensor", [x, x, x], scales, points, torch.quint8)
    yield from calls("quantize_per_tensor_dynamic", x, torch.quint8, False)
    yield from calls("quantize_per_channel", x, scales, points, 1, torch.qint8)
    yield from calls(
        "_make_per_channel_quantized_tensor", _ones(torch.int8, 2, 3), scales, points, 1
    )
    yield from calls("_make_per_tensor_quantized_tensor", _ones(torch.int8, 2, 3), 0.1, 1)
    yield from calls("_empty_affine_quantized", [2, 3], dtype=torch.qint8)
    per_channel = {"scales": scales, "zero_points": points, "axis": 1, "dtype": torch.qint8}
    yield from calls("_empty_per_channel_affine_quantized", [2, 3], **per_channel)
    yield from calls("choose_qparams_optimized", rand(6), 6, 10, 0.2, 4)
    yield from calls("_rowwise_prune", rand(3, 4), tensor([True, False, True]), torch.int32)
    yield from calls("_weight_int8pack_mm", rand(2, 16), _ones(torch.int8, 3, 16), scales)
    yield from calls("_convert_weight_to_int4pack_for_cpu", _ones(torch.int32, 16, 32), 2)
    yield from calls(
        "_weight_int4pack_mm_for_cpu", rand(3, 32), _ones(torch.uint8, 16, 16), 32, rand(1, 16, 2)
    )
    packing = (_ones(torch.uint8, 3, 16), rand(3, 1), None, 32, 32, 3)
    yield lambda: aten._dyn_quant_matmul_4bit(
        rand(2, 32), aten._dyn_quant_pack_4bit_weight(*packing), 32, 32, 3
    )


def _sparse() -> Programs:
    """Those that take only dense tensors."""
    offsets, indices = tensor([0, 1, 3]), tensor([0, 0, 1])
    for layout in ("csr", "csc", "bsr", "bsc"):
        blocked = layout.startswith("b")
        parts = (offsets, indices, *((rand(3, 2, 2), [4, 4]) if blocked else (rand(3), [2, 2])))
        named = {"layout": getattr(torch, f"sparse_{layout}")}
        makers = f"sparse_{layout}_tensor _sparse_{layout}_tensor_unsafe"
        yield from calls(
            f"{makers} sparse_compressed_tensor _sparse_compressed_tensor_unsafe", *parts, **named
        )
        yield from calls(f"_validate_sparse_{layout}_tensor_args", *parts)
        yield from calls("_validate_sparse_compressed_tensor_args", *parts, **named)
        yield from calls(f"to_sparse_{layout}", rand(4, 6), *([[2, 3]] if blocked else []))
    yield from calls(
        "_sparse_compressed_tensor_with_dims",
        2,
        0,
        [3, 4],
        [],
        torch.int64,
        layout=torch.sparse_csr,
    )
    yield from calls("_validate_compressed_sparse_indices", True, offsets, indices, 2, 2, 3)
    yield from calls("_validate_sparse_coo_tensor_args", offsets[None], rand(3), [4])
    yield from calls("_convert_indices_from_coo_to_csr", indices, 2)
    yield from calls("_convert_indices_from_csr_to_coo", offsets, indices)
    yield from calls("_spdiags", rand(2, 3), tensor([0, 1]), [4, 3])
    yield from calls("_gather_sparse_backward", rand(4), 0, offsets, rand(3))
    yield from calls("_sparse_addmm", rand(2, 4), rand(2, 3), rand(3, 4))
    yield from calls("_sparse_mm", rand(2, 3), rand(3, 4))
    bags = (offsets, tensor([0, 2]), indices, tensor([2, 1]))
    yield from calls("_embedding_bag_sparse_backward", rand(2, 5), *bags, 4, False, 0, None)


def _ragged() -> Programs:
    """Those that take only dense tensors."""
    offsets, sizes = [tensor([0, 2, 5])], tensor([[2, 4], [3, 4]])
    mask = tensor([[True, True, False], [True, True, True]])
    yield from calls("_jagged_to_padded_dense_forward", rand(5, 4), offsets, [3])
    yield from calls("_padded_dense_to_jagged_forward", rand(2, 3, 4), offsets, 5)
    yield from calls(
        "_nested_tensor_from_mask _nested_tensor_from_mask_left_aligned", rand(2, 3, 4), mask
    )
    yield from calls("_nested_from_padded", rand(2, 3, 4), sizes)
    yield from calls("_nested_compute_contiguous_strides_offsets", sizes)
    yield from calls(
        "_nested_view_from_buffer", rand(20), sizes, tensor([[4, 1], [4, 1]]), tensor([0, 8])
    )


def _random() -> Programs:
    key, state = _ones(torch.uint64, 2), _ones(torch.int64, 3, 30)
    yield from calls("_philox_key_split _philox_key_fold_in", key, 3)
    yield from calls("_philox_key_fold_in.Tensor", key, _ones(torch.uint64))
    yield from calls("_philox_normal_ _philox_uniform_", rand(3, 4), key)
    yield from calls("_sobol_engine_initialize_state_", state, 3)
    yield from calls("_sobol_engine_scramble_", state, _ones(torch.int64, 3, 30, 30), 3)
    yield from calls("_sobol_engine_ff_", _ones(torch.int64, 3), 4, state, 3, 0)
    yield from calls("_sobol_engine_draw", _ones(torch.int64, 3), 4, state, 3, 0, torch.float32)
    yield from calls("randperm fft_fftfreq fft_rfftfreq", 5)
    yield from calls(
        "bartlett_window blackman_window hann_window hamming_window kaiser_window", 5, False
    )
    yield from calls("hamming_window", 5, True, 0.5, 0.4)
    yield from calls("kaiser_window", 5, True, 8.0)


def _views() -> Programs:
    x = rand(2, 6, 4)
    yield from calls("slice_scatter", x, rand(2, 3, 4), 1, 1, 4)
    yield from calls("slice_scatter", x[0], rand(3, 4), 0, None, None, 2)
    yield from calls("slice_inverse", x[:, :3], x, 1, 0, 3)
    yield from calls("_reshape_alias", x, [12, 4], [4, 1])
    yield from calls("_reshape_from_tensor", x, tensor([12, 4]))
    yield from calls("view", x, torch.int16)
    yield from calls("set_", rand(5), x, 0, [12, 4], [4, 1])
    yield from calls("unflatten_dense_tensors", rand(10), [rand(2, 3), rand(4)])
    yield from calls("gradient.tensorarrayint", x[0], spacing=[rand(6), rand(4)])
    yield from calls("range", 1, 7, 2)
