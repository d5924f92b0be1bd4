#include "harness/edit/tensor_edits.h"
#include "harness/generate/families/parts.h"

namespace conform {
namespace {

enum class Kernel {
  General,  ///< any number of leading dimensions, values of their own width, masks of bools
  Fused,    ///< a batch of heads of one width, whose features are adjacent in memory
};

/// A mask for scores of these sizes: it says which of them count, or is added to them.
TensorSpec score_mask(const Operands& operands, Dims scores, Kernel kernel) {
  Draw& draw = operands.draw;
  if (draw.chance(35)) scores.erase(scores.begin(), scores.end() - 2);
  for (std::int64_t& size : scores) {
    if (draw.chance(20)) size = 1;
  }
  if (kernel == Kernel::General && draw.chance(50)) {
    return tensor_with_zeros(draw, DType::Bool, scores);
  }
  return draw.tensor(draw.chance(10) ? DType::Float32 : operands.dtype, scores);
}

/// The layouts that fused kernels are given: heads outermost, or else interleaved.
void keep_features_adjacent(Draw& draw, Call& call) {
  for (const auto& slot : call.tensors()) {
    TensorSpec& tensor = *slot.spec;
    if (tensor.rank() != 4 || tensor.strides.back() == 1) continue;
    const Dims order = draw.chance(50) ? Dims{3, 1, 2, 0} : Dims{3, 2, 1, 0};
    tensor = with_layout(tensor, strides_in_order(tensor.sizes, order));
  }
}

Family dot_product(Kernel kernel) {
  return [kernel](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
    const bool is_fused = kernel == Kernel::Fused;
    Dims shared(is_fused ? 2 : draw.pick({2, 2, 2, 1, 0, 3}));
    for (std::int64_t& size : shared) size = draw.between(1, 2);
    if (!is_fused && shared.size() > 1) shared[0] = batch_size(draw);
    // Several heads of queries may share one of keys and values.
    const bool is_grouped = !shared.empty() && draw.chance(25);
    const Dims heads = is_grouped ? with_size_at(shared, -1, 2 * shared.back()) : shared;
    set_if_present(call, "enable_gqa", is_grouped);

    const std::int64_t queries = draw.size(is_fused ? 1 : 0);
    const std::int64_t keys =
        draw.chance(8) ? draw.pick({16, 17, 33}) : draw.size(is_fused ? 1 : 0);
    const std::int64_t width = draw.chance(20) ? draw.pick({8, 16}) : draw.size(1);
    const std::int64_t value_width = !is_fused && draw.chance(30) ? draw.size() : width;
    operands.set({"query"}, joined(heads, {queries, width}));
    operands.set({"key"}, joined(shared, {keys, width}));
    operands.set({"value"}, joined(shared, {keys, value_width}));
    operands.set({"grad_out", "out"}, joined(heads, {queries, value_width}));
    const DType wide = operands.dtype == DType::Float64 ? DType::Float64 : DType::Float32;
    Operands{draw, call, wide}.set_saved_between("logsumexp", joined(heads, {queries}), 1, 5);
    if (is_fused) keep_features_adjacent(draw, call);

    const bool is_causal = draw.chance(30);
    call["is_causal"] = is_causal;
    // Dropout would make the result random.
    call["dropout_p"] = 0.0;
    if (draw.chance(35)) call["scale"] = draw.pick({1.0, 0.5, 0.1, 2.0});
    if (draw.chance(is_causal ? 5 : 55)) {
      call["attn_mask"] = score_mask(operands, joined(heads, {queries, keys}), kernel);
    }
  };
}

/// Whole layers: the projections, attention, and for an encoder its norms and hidden layer too.
void multi_head(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const std::int64_t heads = draw.between(1, 3);
  const std::int64_t width = heads * draw.pick({1, 2, 3, 4});
  const std::int64_t batch = draw.between(1, 3);
  const std::int64_t tokens = draw.size(1);
  const std::int64_t hidden = draw.size(1);
  set_if_present(call, "embed_dim", width);
  call[has(call, "num_head") ? "num_head" : "num_heads"] = heads;
  operands.set({"query", "key", "value", "src"}, {batch, tokens, width});
  operands.set({"qkv"}, {batch, tokens, 3 * width});
  operands.set({"qkv_weight"}, {3 * width, width});
  operands.set({"qkv_bias"}, {3 * width});
  operands.set({"proj_weight"}, {width, width});
  operands.set({"ffn_weight_1"}, {hidden, width});
  operands.set({"ffn_bias_1"}, {hidden});
  operands.set({"ffn_weight_2"}, {width, hidden});
  operands.set(
      {"proj_bias", "ffn_bias_2", "norm_weight_1", "norm_bias_1", "norm_weight_2", "norm_bias_2"},
      {width});
  set_if_present(call, "eps", 1e-5);
  draw_flags(draw, call, {"need_weights", "average_attn_weights"});
  if (!has(call, "mask") || !draw.chance(50)) return;
  // By mask_type: pairs of tokens, the padding of each sequence, or every score.
  const Dims masks[] = {{tokens, tokens}, {batch, tokens}, {batch, heads, tokens, tokens}};
  const std::int64_t type = draw.between(0, 2);
  call["mask_type"] = type;
  call["mask"] = tensor_with_zeros(draw, DType::Bool, masks[type]);
}

}  // namespace

void add_attention_families(Families& families) {
  families.add(
      {"scaled_dot_product_attention", "_scaled_dot_product_attention_math", "_fused_sdp_choice"},
      dot_product(Kernel::General));
  families.add({"_scaled_dot_product_flash_attention_for_cpu",
                "_scaled_dot_product_flash_attention_for_cpu_backward"},
               dot_product(Kernel::Fused));
  families.add({"_native_multi_head_attention", "_transform_bias_rescale_qkv",
                "_transformer_encoder_layer_fwd"},
               multi_head);
}

}  // namespace conform
