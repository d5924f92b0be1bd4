#include "harness/compare/ties.h"

#include "core/catalog.h"

namespace conform {
namespace {

/// The input as a stack of `outer` matrices, down whose columns the indices run.
struct Axes {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

Axes axes_of(const Call& call, const TensorSpec& input, const std::string& word) {
  std::int64_t first = 0;
  std::int64_t last = input.rank();
  if (word != "dim") {
    first = input.rank() - std::stoi(word);
  } else if (call.schema->find("dim") && call["dim"].is<Scalar>()) {
    const std::int64_t dim = call["dim"].as<Scalar>().to_int();
    first = dim < 0 ? dim + input.rank() : dim;
    last = first + 1;
  }
  Axes axes;
  for (std::int64_t dim = 0; dim < input.rank(); ++dim)
    (dim < first ? axes.outer : dim < last ? axes.length : axes.inner) *= input.sizes[dim];
  return axes;
}

}  // namespace

Outcome with_ties_as_in(const Outcome& reference, const Call& call, Outcome subject) {
  const std::optional<std::string> word = axis_of_indices(*call.schema);
  const std::size_t forward = reference.results.size() - reference.gradients.size();
  if (!word || forward == 0 || subject.results.size() != reference.results.size() ||
      !call.arguments[0].is<TensorSpec>())
    return subject;
  const auto& input = call.arguments[0].as<TensorSpec>();
  auto* ours = std::get_if<TensorResult>(&subject.results[forward - 1]);
  const auto* theirs = std::get_if<TensorResult>(&reference.results[forward - 1]);
  if (!ours || !theirs || !ours->elements || !theirs->elements || ours->sizes != theirs->sizes ||
      ours->dtype != DType::Int64 || theirs->dtype != DType::Int64 || input.numel() == 0 ||
      !input.can_be_allocated() ||
      call.schema->results.size() + call.op().starts_with("aten::arg") < 2)
    return subject;

  const TensorSpec::Values values = input.elements();
  const Axes axes = axes_of(call, input, *word);
  std::vector<std::int64_t>& indices = ours->elements->integers;
  const std::int64_t per_matrix = std::max<std::int64_t>(std::ssize(indices) / axes.outer, 1);
  bool has_changed = false;
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    const std::int64_t expected = theirs->elements->integers[i];
    const auto is_inside = [&](std::int64_t index) { return 0 <= index && index < axes.length; };
    if (indices[i] == expected || !is_inside(indices[i]) || !is_inside(expected)) continue;
    const auto at = [&](std::int64_t index) {
      return values.at((i / per_matrix * axes.length + index) * axes.inner + i % axes.inner);
    };
    const Scalar a = at(indices[i]);
    const Scalar b = at(expected);
    if (a != b && !(is_inexact(input.dtype) && a.to_double() == b.to_double())) continue;
    indices[i] = expected;
    has_changed = true;
  }
  for (std::size_t i = forward; has_changed && i < subject.results.size(); ++i) {
    if (auto* gradient = std::get_if<TensorResult>(&subject.results[i])) gradient->elements.reset();
  }
  return subject;
}

}  // namespace conform
