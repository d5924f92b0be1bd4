#include "harness/generate/variety.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/program.h"
#include "core/reach.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"

namespace conform {
namespace {

constexpr int kCombinationBits = 19;
constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;

enum class Mark { Word, Number, Rank, Layout, DType, Thin, Beside, Step };

int kind_of_dtype(DType dtype) {
  return dtype == DType::Float32 || dtype == DType::Float64 ? -1
                                                            : static_cast<int>(category(dtype));
}

/// 0 without a dimension of size 1, 1 if their strides are the usual ones, and else 2.
int thinness(const TensorSpec& tensor) {
  const Dims plain = row_major_strides(tensor.sizes);
  int most = 0;
  for (std::size_t dim = 0; dim < plain.size(); ++dim) {
    if (tensor.sizes[dim] == 1) most = std::max(most, tensor.strides[dim] == plain[dim] ? 1 : 2);
  }
  return most;
}

std::uint64_t mark_of(std::uint64_t owner, Mark mark, std::uint64_t which) {
  const std::uint64_t sum = (owner + static_cast<int>(mark)) * kMixer + which;
  return (sum ^ sum >> 29) * kMixer ^ sum >> 32;
}

bool gives_a_number(const Schema& schema) {
  return !schema.results.empty() && schema.results[0].type.base != BaseType::Tensor;
}

/// What a compiler does with such a call, which is alike for many operators.
std::uint64_t kind_of_step(const Call& call) {
  const Schema& schema = *call.schema;
  if (schema.is_in_place()) return 0;
  // Symbolic sizes have a rule of their own for each.
  if (gives_a_number(schema)) return stable_hash(schema.name);
  if (schema.find("mat2")) return 7;
  if (schema.has_tag("pointwise")) return uses_of(call).size() > 1 ? 1 : 2;
  if (uses_of(call).empty()) return 3;
  const bool is_view = !schema.results.empty() && !schema.results[0].alias_set.empty();
  return is_view ? 4 : schema.has_tag("reduction") ? 5 : 6;
}

std::uint64_t kind_of_number(double number) {
  return number < 0 ? 0 : number == 0 ? 1 : number == 1 ? 2 : 3;
}

/// A compiler may also compute with a large one in too few bits.
std::uint64_t kind_of_constant(double number) {
  constexpr double kLarge = 1 << 15;
  return std::abs(number) > kLarge ? 4 : kind_of_number(number);
}

/// The first input, and the kind and the constants of each call by its distance from the named one.
std::vector<std::uint64_t> marks_of_program(const Call& whole) {
  const Program program = program_of(whole);
  const auto named = std::ranges::find(program.calls, whole.op(), &Call::op);
  std::set<std::uint64_t> marks;
  for (auto call = program.calls.begin(); call != program.calls.end(); ++call) {
    const std::uint64_t place = kMixer * std::clamp<std::ptrdiff_t>(call - named, -2, 2);
    const std::uint64_t step = mark_of(place, Mark::Step, kind_of_step(*call));
    marks.insert(step);
    // Each arithmetic has its own rules for folding a constant into the call beside it.
    const std::uint64_t owner = step + (std::abs(call - named) == 1 ? stable_hash(call->op()) : 0);
    for_each_value(*call, [&](const Parameter& parameter, const Value& value) {
      if (!value.is<Scalar>()) return;
      const std::uint64_t kind = kind_of_constant(value.as<Scalar>().to_double());
      if (call->op() == whole.op() || parameter.type.base == BaseType::Tensor ||
          parameter.type.base == BaseType::Scalar || gives_a_number(*call->schema))
        marks.insert(mark_of(owner + stable_hash(parameter.name), Mark::Number, kind));
    });
  }
  if (!program.inputs.empty()) {
    const TensorSpec& first = program.inputs[0];
    marks.insert({mark_of(1, Mark::Rank, std::min<std::int64_t>(first.rank(), 3)),
                  mark_of(1, Mark::Layout, first.has_plain_layout() ? 1 : 0),
                  mark_of(1, Mark::DType, kind_of_dtype(first.dtype))});
  }
  return {marks.begin(), marks.end()};
}

template <typename Visit>
void for_each_combination(const Call& call, const Visit& visit) {
  constexpr std::size_t kMostMarks = 20;
  std::vector<std::uint64_t> marks = marks_of(call);
  // The last arguments are the options.
  if (marks.size() > kMostMarks)
    marks.erase(marks.begin() + kMostMarks / 2, marks.end() - kMostMarks / 2);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const std::uint64_t pair = (marks[i] * kMixer + marks[j]) * kMixer;
      for (std::size_t k = 0; k <= j; ++k)
        visit((pair + marks[k]) * kMixer >> (64 - kCombinationBits));
    }
  }
}

}  // namespace

std::vector<std::uint64_t> marks_of(const Call& call) {
  if (call.schema->program) return marks_of_program(call);
  std::vector<std::uint64_t> marks;
  const TensorSpec* first = nullptr;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    const std::uint64_t argument = stable_hash(parameter.name);
    const auto add = [&](Mark mark, auto which) {
      marks.push_back(mark_of(argument, mark, static_cast<std::uint64_t>(which)));
    };
    if (value.is<None>()) add(Mark::Word, 0);
    if (value.is<std::string>()) add(Mark::Word, stable_hash(value.as<std::string>()));
    if (value.is<Scalar>()) add(Mark::Number, kind_of_number(value.as<Scalar>().to_double()));
    if (!value.is<TensorSpec>()) return;
    const TensorSpec& tensor = value.as<TensorSpec>();
    add(Mark::Rank, std::min<std::int64_t>(tensor.rank(), 5));
    add(Mark::Layout, layout_class(tensor.sizes, tensor.strides));
    add(Mark::DType, kind_of_dtype(tensor.dtype));
    add(Mark::Thin, thinness(tensor));
    if (first == nullptr) {
      first = &tensor;
    } else {
      add(Mark::Beside, tensor.sizes != first->sizes       ? 0
                        : tensor.strides != first->strides ? 1
                                                           : 2);
    }
  });
  return marks;
}

double Variety::of(const Call& call) const {
  double all = 0;
  double fresh = 0;
  for_each_combination(call, [&](std::size_t place) {
    ++all;
    fresh += seen_.empty() || !seen_[place] ? 1 : 0;
  });
  // A program on empty tensors has no values that could be wrong.
  return fresh / std::max(all, 1.0) / (call.schema->program && has_empty_tensor(call) ? 3 : 1);
}

Drawn Variety::choose(std::vector<Drawn> rivals) {
  std::vector<double> shares;
  for (const Drawn& rival : rivals) shares.push_back(rivals.size() > 1 ? of(rival.call) : 0);
  Drawn best = std::move(rivals[std::ranges::max_element(shares) - shares.begin()]);
  seen_.resize(std::size_t{1} << kCombinationBits);
  for_each_combination(best.call, [&](std::size_t place) { seen_[place] = true; });
  return best;
}

}  // namespace conform
