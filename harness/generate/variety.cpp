#include "harness/generate/variety.h"

#include <algorithm>

#include "core/reach.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"

namespace conform {
namespace {

constexpr int kCombinationBits = 19;
constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;

enum class Mark { Word, Number, Rank, Layout, DType, Thin, Beside };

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
  std::vector<std::uint64_t> marks;
  const TensorSpec* first = nullptr;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    const std::uint64_t argument = stable_hash(parameter.name);
    const auto add = [&](Mark mark, auto which) {
      const std::uint64_t sum =
          (argument + static_cast<int>(mark)) * kMixer + static_cast<std::uint64_t>(which);
      marks.push_back((sum ^ sum >> 29) * kMixer ^ sum >> 32);
    };
    if (value.is<None>()) add(Mark::Word, 0);
    if (value.is<std::string>()) add(Mark::Word, stable_hash(value.as<std::string>()));
    if (value.is<Scalar>()) {
      const double number = value.as<Scalar>().to_double();
      add(Mark::Number, number < 0 ? 0 : number == 0 ? 1 : number == 1 ? 2 : 3);
    }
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
  return fresh / std::max(all, 1.0);
}

void Variety::add(const Call& call) {
  seen_.resize(std::size_t{1} << kCombinationBits);
  for_each_combination(call, [&](std::size_t place) { seen_[place] = true; });
}

}  // namespace conform
