#include <algorithm>
#include <numeric>

#include "harness/edit/tensor_edits.h"
#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// Sets `reduction` and the gradient of the result, whose sizes are `losses` if it is not reduced.
void draw_loss_reduction(const Operands& operands, const Dims& losses) {
  const std::int64_t reduction = operands.draw.between(0, 2);
  operands.call["reduction"] = reduction;
  operands.set({"grad_output"}, reduction == 0 ? losses : Dims{});
}

/// Sets the arguments that say where a loss bends.
void draw_thresholds(Draw& draw, Call& call) {
  set_if_present(call, "beta", draw.pick({1.0, 0.5, 2.0, 0.0}));
  set_if_present(call, "delta", draw.pick({1.0, 0.5, 2.0}));
  set_if_present(call, "margin", draw.pick({1.0, 0.5, 0.0, 2.0, -0.5}));
}

/// Each element is 1 or -1.
TensorSpec signs(Draw& draw, DType dtype, const Dims& sizes) {
  Dims values(element_count(sizes));
  for (std::int64_t& value : values) value = draw.pick({1, -1});
  return tensor_holding(draw, dtype, sizes, values);
}

/// A target's dtype: mostly that of the prediction.
DType target_dtype(const Operands& operands, int percent_other) {
  return operands.draw.chance(percent_other) ? operands.draw.dtype(DTypes::Real) : operands.dtype;
}

void distance_to_target(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims shape = shape_to_reduce(draw, 0, 5);
  operands.set({"self", "input"}, shape);
  const Operands target{draw, call, target_dtype(operands, is_backward(call) ? 6 : 15)};
  target.set({"target"}, draw.chance(20) ? draw.broadcastable_to(shape) : shape);
  draw_loss_reduction(operands, shape);
  draw_thresholds(draw, call);
  draw_flags(draw, call, {"log_target"});
}

void margin_from_sign(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims shape = shape_to_reduce(draw, 0, 4);
  operands.set({"self", "input1", "input2"}, shape);
  call["target"] = signs(draw, target_dtype(operands, 15), shape);
  draw_loss_reduction(operands, shape);
  draw_thresholds(draw, call);
}

void cosine_margin(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims batch = draw.chance(25) ? Dims{} : Dims{draw.size()};
  operands.set({"input1", "input2"}, joined(batch, {inner_size(draw)}));
  call["target"] = signs(draw, target_dtype(operands, 30), batch);
  draw_loss_reduction(operands, batch);
  draw_thresholds(draw, call);
}

void binary_cross_entropy(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims shape = shape_to_reduce(draw, 0, 4);
  operands.set_between({"self", "target"}, shape, 0, 1);
  const bool takes_logits = has(call, "pos_weight");
  if (takes_logits) operands.set({"self"}, shape);
  // The logarithms are cut off at the ends, which only exact zeros and ones reach.
  for (const auto* name : {"self", "target"}) {
    if (!draw.chance(20)) continue;
    call[name] = with_dtype(draw.tensor_between(DType::UInt8, shape, 0, 1), operands.dtype);
  }
  for (const auto* name : {"weight", "pos_weight"}) {
    const Operands weight{draw, call, target_dtype(operands, 10)};
    weight.set({name}, draw.broadcastable_to(shape));
    weight.maybe_omit(name);
  }
  draw_loss_reduction(operands, shape);
}

/// Sets the scores of each class, for a batch of `positions` or for one sample, and a weight for
/// each class. Returns the sizes of the scores.
Dims draw_scores(const Operands& operands, const Dims& positions) {
  Draw& draw = operands.draw;
  const bool is_large = element_count(positions) > 8;
  const std::int64_t classes = is_large ? draw.between(1, 3) : draw.size(1);
  Dims sizes = positions;
  sizes.insert(sizes.begin() + (positions.empty() ? 0 : 1), classes);
  operands.set({"self"}, sizes);
  const Operands weight{draw, operands.call, target_dtype(operands, 4)};
  weight.set_between({"weight"}, {classes}, 0, 3);
  weight.maybe_omit("weight");
  return sizes;
}

std::int64_t class_count(const Dims& scores) { return scores[scores.size() == 1 ? 0 : 1]; }

/// The targets have from `least_rank` to `most_rank` dimensions.
Family class_likelihood(std::int64_t least_rank, std::int64_t most_rank) {
  return [=](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
    const Dims positions = shape_to_reduce(draw, least_rank, most_rank);
    const Dims scores = draw_scores(operands, positions);
    draw_loss_reduction(operands, positions);
    set_if_present(call, "label_smoothing", draw.pick({0.0, 0.0, 0.1, 1.0}));
    if (has(call, "label_smoothing") && draw.chance(30)) {
      return operands.set_between({"target"}, scores, 0, 1);
    }
    const std::int64_t last = class_count(scores) - 1;
    const std::int64_t ignored = draw.chance(45) ? draw.between(-1, last) : -100;
    const int percent_ignored = draw.pick({0, 0, 0, 30, 100});
    Dims targets(element_count(positions));
    for (std::int64_t& target : targets) {
      target = draw.chance(percent_ignored) ? ignored : draw.between(0, last);
    }
    const bool as_bytes = most_rank == 1 && ignored >= 0 && draw.chance(20);
    call["target"] =
        tensor_holding(draw, as_bytes ? DType::UInt8 : DType::Int64, positions, targets);
    call["ignore_index"] = ignored;
    const auto counted = std::ssize(targets) - std::ranges::count(targets, ignored);
    operands.set_saved({"total_weight"}, {}, {static_cast<double>(counted)});
    if (is_backward(call) && least_rank > 1) make_mostly_plain(draw, call);
  };
}

void class_margin(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Wide)};
  const Dims batch = draw.chance(25) ? Dims{} : Dims{draw.size()};
  const std::int64_t classes = class_count(draw_scores(operands, batch));
  const Dims targets = batch.empty() && draw.chance(50) ? Dims{1} : batch;
  call["target"] = indices_below(draw, DType::Int64, targets, classes);
  call["p"] = draw.between(1, 2);
  draw_loss_reduction(operands, targets);
  draw_thresholds(draw, call);
}

/// Each sample lists its classes, and ends the list with -1.
void label_margin(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Wide)};
  const Dims batch = draw.chance(25) ? Dims{} : Dims{draw.size()};
  const Dims scores = draw_scores(operands, batch);
  const std::int64_t classes = class_count(scores);
  Dims targets;
  std::vector<double> is_target(element_count(scores));
  for (std::int64_t sample = 0; sample < element_count(batch); ++sample) {
    Dims labels = draw.permutation(classes);
    labels.resize(draw.between(0, classes));
    for (const std::int64_t label : labels) is_target[sample * classes + label] = 1;
    labels.resize(classes, -1);
    targets = joined(targets, labels);
  }
  call["target"] = tensor_holding(draw, DType::Int64, scores, targets);
  operands.set_saved({"is_target"}, scores, is_target);
  draw_loss_reduction(operands, batch);
}

void set_lengths(Draw& draw, Call& call, std::string_view name, const Dims& lengths) {
  if (type_of(call, name).list) {
    call[name] = lengths;
  } else {
    call[name] = tensor_holding(draw, index_dtype(draw), {std::ssize(lengths)}, lengths);
  }
}

/// Connectionist temporal classification: sequences of labels, padded or put end to end.
void temporal_classification(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Wide)};
  const std::int64_t steps = draw.between(1, 7);
  const std::int64_t batch = draw.between(1, 3);
  const std::int64_t classes = draw.between(2, 5);
  Dims input_lengths(batch);
  Dims target_lengths(batch);
  for (std::int64_t& length : input_lengths) length = steps - draw.between(0, steps / 2);
  for (std::int64_t& length : target_lengths) length = draw.between(0, (steps + 1) / 2);
  const std::int64_t longest = std::ranges::max(target_lengths);
  const Dims targets = draw.chance(40)
                           ? Dims{std::reduce(target_lengths.begin(), target_lengths.end())}
                           : Dims{batch, longest + draw.between(0, 1)};
  const bool blank_is_last = draw.chance(30);
  const auto first_label = blank_is_last ? 0.0 : 1.0;
  call["blank"] = blank_is_last ? classes - 1 : 0;
  call["targets"] = draw.tensor_between(index_dtype(draw), targets, first_label,
                                        first_label + static_cast<double>(classes - 2));
  operands.set_between({"log_probs"}, {steps, batch, classes}, -4, 0);
  set_lengths(draw, call, "input_lengths", input_lengths);
  set_lengths(draw, call, "target_lengths", target_lengths);
  draw_flags(draw, call, {"zero_infinity"});
  set_if_present(call, "reduction", draw.between(0, 2));
  operands.set({"grad"}, {batch});
  operands.set_saved_between("neg_log_likelihood", {batch}, 1, 9);
  operands.set_saved_between("log_alpha", {batch, steps, 2 * longest + 1}, -9, 0);
}

}  // namespace

void add_loss_families(Families& families) {
  families.add({"mse_loss", "mse_loss_backward", "l1_loss", "smooth_l1_loss",
                "smooth_l1_loss_backward", "huber_loss", "huber_loss_backward", "kl_div"},
               distance_to_target);
  families.add({"soft_margin_loss", "soft_margin_loss_backward", "hinge_embedding_loss",
                "margin_ranking_loss"},
               margin_from_sign);
  families.add({"cosine_embedding_loss"}, cosine_margin);
  families.add(
      {"binary_cross_entropy", "binary_cross_entropy_backward", "binary_cross_entropy_with_logits"},
      binary_cross_entropy);
  families.add({"nll_loss", "nll_loss_forward", "nll_loss_backward"}, class_likelihood(0, 1));
  families.add({"nll_loss2d", "nll_loss2d_forward", "nll_loss2d_backward"}, class_likelihood(3, 3));
  families.add({"nll_loss_nd", "cross_entropy_loss"}, class_likelihood(0, 4));
  families.add({"multi_margin_loss", "multi_margin_loss_backward"}, class_margin);
  families.add({"multilabel_margin_loss", "multilabel_margin_loss_forward",
                "multilabel_margin_loss_backward"},
               label_margin);
  families.add({"ctc_loss", "_ctc_loss", "_ctc_loss_backward"}, temporal_classification);
}

}  // namespace conform
