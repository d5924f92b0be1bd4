#include "harness/compare/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "harness/compare/values.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

bool is_open(const TensorResult& tensor, std::size_t dim) {
  return std::ranges::count(tensor.open_sizes, dim, &OpenSize::dim) > 0;
}

bool size_fits(const TensorResult& claim, const TensorResult& actual, std::size_t dim) {
  const auto open = std::ranges::find(claim.open_sizes, dim, &OpenSize::dim);
  return open != claim.open_sizes.end() && open->min <= actual.sizes[dim] &&
         actual.sizes[dim] <= open->max;
}

bool sizes_agree(const TensorResult& a, const TensorResult& b, std::size_t dim) {
  if (is_open(a, dim)) return is_open(b, dim) || size_fits(a, b, dim);
  return is_open(b, dim) ? size_fits(b, a, dim) : a.sizes[dim] == b.sizes[dim];
}

std::string sizes_text(const TensorResult& tensor) {
  std::vector<std::string> sizes;
  for (std::size_t dim = 0; dim < tensor.sizes.size(); ++dim)
    sizes.push_back(is_open(tensor, dim) ? "dynamic" : std::to_string(tensor.sizes[dim]));
  return "[" + join(sizes, ", ") + "]";
}

std::optional<std::string> range_broken(const TensorResult& claim, const TensorResult& actual) {
  if (claim.sizes.size() != actual.sizes.size()) return std::nullopt;
  for (const OpenSize& open : claim.open_sizes) {
    if (sizes_agree(claim, actual, open.dim)) continue;
    const std::int64_t size = actual.sizes[open.dim];
    return fmt::format("size {} is declared to be at {} {}, but is {}", open.dim,
                       size < open.min ? "least" : "most", size < open.min ? open.min : open.max,
                       size);
  }
  return std::nullopt;
}

/// Strides that were worked out for stand-in sizes, for the true sizes.
Dims strides_at(const TensorResult& tensor, const Dims& sizes) {
  if (tensor.open_sizes.empty() || !tensor.shares.empty()) return tensor.strides;
  return with_sizes({.sizes = tensor.sizes, .strides = tensor.strides}, sizes).strides;
}

/// Kernels order the dimensions otherwise then, and one that lacks the data cannot know.
bool has_open_size_of_one(const TensorResult& tensor, const Dims& sizes) {
  return std::ranges::any_of(tensor.open_sizes,
                             [&](const OpenSize& open) { return sizes[open.dim] == 1; });
}

/// A result that holds the storage of an `out` or in-place argument is written through it.
std::string_view role_of_result(const Call& call, const TensorResult& result) {
  if (result.shares.empty()) return "a result";
  const auto parameters = call.parameters_of(result.shares);
  if (std::ranges::any_of(parameters, &Parameter::is_out)) return "an out tensor";
  return "a result";
}

/// Compares one tensor, which the messages call `label` and the symptoms `role`.
class TensorComparison {
 public:
  TensorComparison(Place place, std::string label, std::string role, std::vector<Mismatch>& found)
      : place_(std::move(place)), label_(std::move(label)), role_(std::move(role)), found_(found) {}

  /// `truth` has bounds, if it is to judge between the two.
  void run(const TensorResult& subject, const TensorResult& reference, const TensorResult* truth) {
    if (subject.dtype != reference.dtype) {
      differ(Kind::DType, "dtype", name(subject.dtype), name(reference.dtype));
    }
    if (subject.device != reference.device) {
      differ(Kind::Device, "device", name(subject.device), name(reference.device));
    }
    if (subject.layout != reference.layout) {
      return differ(Kind::Stride, "layout", subject.layout, reference.layout);
    }
    if (subject.flags != reference.flags) {
      const auto text = [](const TensorResult& one) {
        return one.flags.empty() ? "none" : join(one.flags, ", ");
      };
      differ(Kind::DType, "flags", text(subject), text(reference));
    }
    if (!compare_sizes(subject, reference) || subject.layout != "strided") return;
    const Dims& sizes = reference.open_sizes.empty() ? reference.sizes : subject.sizes;
    if (element_count(sizes) == 0) return;
    if (!has_open_size_of_one(subject, sizes) && !has_open_size_of_one(reference, sizes))
      compare_strides(subject, reference, sizes);
    compare_storage(subject, reference);
    if (subject.dtype != reference.dtype) return;
    if (truth != nullptr && can_judge(*truth, reference))
      return judge_values(subject, reference, *truth);
    compare_values(subject, reference);
  }

  void differ(Kind kind, std::string_view what, std::string_view got, std::string_view expected) {
    found_.push_back(
        {kind, fmt::format("{} of {}", what, role_),
         fmt::format("{} of {}: {}, but the reference has {}", what, label_, got, expected),
         place_});
  }

 private:
  bool compare_sizes(const TensorResult& subject, const TensorResult& reference) {
    bool agree = subject.sizes.size() == reference.sizes.size();
    for (std::size_t dim = 0; agree && dim < subject.sizes.size(); ++dim) {
      agree = sizes_agree(subject, reference, dim);
    }
    if (agree) return true;
    differ(Kind::Size, "sizes", sizes_text(subject), sizes_text(reference));
    if (const auto text = range_broken(subject, reference))
      found_.back().message = fmt::format("in {}, {}", label_, *text);
    return false;
  }

  void compare_strides(const TensorResult& subject, const TensorResult& reference,
                       const Dims& sizes) {
    if (subject.sizes == reference.sizes && subject.strides == reference.strides &&
        subject.open_sizes.empty() && reference.open_sizes.empty())
      return;
    const Dims got = strides_at(subject, sizes);
    const Dims expected = strides_at(reference, sizes);
    for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
      if (sizes[dim] > 1 && got[dim] != expected[dim]) {
        return differ(Kind::Stride, "strides", to_string(got), to_string(expected));
      }
    }
  }

  void compare_storage(const TensorResult& subject, const TensorResult& reference) {
    const auto owner = [](const TensorResult& tensor) {
      return tensor.shares.empty() ? "its own" : "that of " + tensor.shares;
    };
    const auto is_placed = [](const TensorResult& tensor) {
      return tensor.open_sizes.empty() && !tensor.has_open_offset;
    };
    if (subject.shares != reference.shares) {
      differ(Kind::Alias, "storage", owner(subject), owner(reference));
      // Where values are computed, the place of a result in a storage of its own is nobody's
      // concern.
    } else if ((!subject.shares.empty() || !subject.elements || !reference.elements) &&
               subject.offset != reference.offset && is_placed(subject) && is_placed(reference)) {
      differ(Kind::Stride, "storage offset", std::to_string(subject.offset),
             std::to_string(reference.offset));
    }
  }

  void compare_values(const TensorResult& subject, const TensorResult& reference) {
    const auto difference = first_difference(subject, reference);
    if (!difference) return;
    place_.element = difference->element;
    place_.tolerance = difference->tolerance;
    differ(Kind::Value, "values",
           fmt::format("element {} is {}", difference->element, to_python(difference->subject)),
           fmt::format("{} (tolerance {:.3g})", to_python(difference->reference),
                       difference->tolerance));
  }

  void judge_values(const TensorResult& subject, const TensorResult& reference,
                    const TensorResult& truth) {
    const auto ruling = worst_judged_difference(subject, reference, truth);
    if (!ruling) return;
    const ValueDifference& difference = ruling->difference;
    place_.element = difference.element;
    place_.tolerance = difference.tolerance;
    place_.truth = ruling->truth;
    const std::string_view nearer = !ruling->nearer                   ? "neither side"
                                    : ruling->nearer == Side::Subject ? "the subject"
                                                                      : "the reference";
    differ(Kind::Value, "values",
           fmt::format("element {} is {}", difference.element, to_python(difference.subject)),
           fmt::format("{}; {} is nearer the truth, which is {} (tolerance {:.3g})",
                       to_python(difference.reference), nearer, to_python(ruling->truth),
                       difference.tolerance));
    // A fault of the reference is another cause, and must not hide one of the subject.
    if (ruling->nearer == Side::Subject) found_.back().symptom += ", where the subject is nearer";
  }

  Place place_;
  std::string label_;
  std::string role_;
  std::vector<Mismatch>& found_;
};

std::string kind_of_result(const Result& result) {
  if (std::holds_alternative<None>(result)) return "None";
  if (std::holds_alternative<TensorResult>(result)) return "a tensor";
  return std::holds_alternative<NumberResult>(result) ? "a number" : std::get<std::string>(result);
}

/// A number that depends on data agrees with any.
bool numbers_agree(const NumberResult& a, const NumberResult& b) {
  if (!a.value || !b.value) return true;
  return *a.value == *b.value || a.value->to_complex() == b.value->to_complex();
}

void compare_result(const Call& call, std::size_t index, const std::string& gradient_of,
                    const Result& subject, const Result& reference, const Result* truth,
                    std::vector<Mismatch>& found) {
  const auto* tensor = std::get_if<TensorResult>(&reference);
  std::string role(tensor != nullptr ? role_of_result(call, *tensor) : "a result");
  if (call.schema->results.size() > 1 && index < call.schema->results.size()) {
    role += fmt::format(", number {}", index);
  }
  if (!gradient_of.empty())
    role = "the gradient of " + gradient_of.substr(0, gradient_of.find('['));
  const std::string label =
      gradient_of.empty() ? fmt::format("result {}", index) : "the gradient of " + gradient_of;
  TensorComparison comparison({.result = index}, label, role, found);
  if (subject.index() != reference.index()) {
    comparison.differ(Kind::Size, "presence", kind_of_result(subject), kind_of_result(reference));
  } else if (tensor != nullptr) {
    comparison.run(std::get<TensorResult>(subject), *tensor, std::get_if<TensorResult>(truth));
  } else if (const auto* number = std::get_if<NumberResult>(&reference)) {
    const auto& got = std::get<NumberResult>(subject);
    if (!numbers_agree(got, *number)) {
      comparison.differ(Kind::Value, "value", to_python(*got.value), to_python(*number->value));
    }
  } else if (kind_of_result(subject) != kind_of_result(reference)) {
    comparison.differ(Kind::Value, "value", kind_of_result(subject), kind_of_result(reference));
  }
}

/// A compiler takes sizes that share a symbol for equal, or a fixed way apart.
std::optional<Mismatch> symbol_with_two_values(const Outcome& subject, const Outcome& reference) {
  std::map<std::string_view, double> values;
  for (std::size_t i = 0; i < subject.results.size(); ++i) {
    const auto* claim = std::get_if<TensorResult>(&subject.results[i]);
    const auto* actual = std::get_if<TensorResult>(&reference.results[i]);
    if (!claim || !actual || claim->sizes.size() != actual->sizes.size()) continue;
    for (const OpenSize& open : claim->open_sizes) {
      if (open.symbol.empty() || is_open(*actual, open.dim)) continue;
      const double value = static_cast<double>(actual->sizes[open.dim] - open.offset) / open.factor;
      const double first = values.try_emplace(open.symbol, value).first->second;
      if (first == value) continue;
      return Mismatch{
          Kind::Size,
          "one dynamic size for two values",
          fmt::format("size {} of result {} is declared with the dynamic size of another, "
                      "which would have to be both {} and {}",
                      open.dim, i, first, value),
          {.result = i, .is_about_all_sizes = true}};
    }
  }
  return std::nullopt;
}

const TensorResult* after_call(const Outcome& outcome, std::string_view argument) {
  const auto found = std::ranges::find(outcome.arguments_after, argument, &ArgumentAfter::name);
  return found == outcome.arguments_after.end() ? nullptr : &found->tensor;
}

bool is_returned(const Outcome& outcome, std::string_view argument) {
  return std::ranges::any_of(outcome.results, [&](const Result& result) {
    const auto* tensor = std::get_if<TensorResult>(&result);
    return tensor != nullptr && tensor->shares == argument;
  });
}

void compare_argument(const Call& call, const TensorSlot<const TensorSpec>& slot,
                      const Outcome& subject, const Outcome& reference, const Outcome* truth,
                      std::vector<Mismatch>& found) {
  const TensorResult* got = after_call(subject, slot.name);
  const TensorResult* expected = after_call(reference, slot.name);
  if ((got == nullptr && expected == nullptr) ||
      (got == nullptr && is_returned(subject, slot.name)) ||
      (expected == nullptr && is_returned(reference, slot.name))) {
    return;
  }
  const TensorSpec& spec = *slot.spec;
  TensorResult untouched{spec.dtype, spec.sizes, spec.strides, spec.offset, spec.device, slot.name};
  if (spec.gradient != Gradient::None) untouched.flags = {"requires_grad"};
  const std::size_t first = found.size();
  TensorComparison({.argument = slot.name}, "argument " + slot.name, "a written argument", found)
      .run(got != nullptr ? *got : untouched, expected != nullptr ? *expected : untouched,
           truth != nullptr ? after_call(*truth, slot.name) : nullptr);
  // One side has reshaped an argument that the schema promises to leave alone.
  if (std::ranges::none_of(call.parameters_of(slot.name), &Parameter::written)) {
    for (std::size_t i = first; i < found.size(); ++i) {
      if (found[i].kind != Kind::Device) found[i].kind = Kind::Mutation;
    }
  }
}

}  // namespace

std::vector<Mismatch> compare_results(const Call& call, const Outcome& subject,
                                      const Outcome& reference, const Outcome* truth) {
  if (subject.results.size() != reference.results.size()) {
    return {{Kind::Size, "count of results",
             fmt::format("{} results, but the reference has {}", subject.results.size(),
                         reference.results.size())}};
  }
  std::vector<Mismatch> found;
  for (std::size_t i = 0; i < subject.results.size(); ++i) {
    const bool has_truth = truth != nullptr && i < truth->results.size();
    compare_result(call, i, reference.gradient_at(i), subject.results[i], reference.results[i],
                   has_truth ? &truth->results[i] : nullptr, found);
  }
  if (auto untied = symbol_with_two_values(subject, reference)) found.push_back(*std::move(untied));
  if (subject.arguments_after.empty() && reference.arguments_after.empty()) return found;
  for (const auto& slot : call.tensors())
    compare_argument(call, slot, subject, reference, truth, found);
  return found;
}

}  // namespace conform
