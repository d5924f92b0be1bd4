#pragma once

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "core/tensor_spec.h"

namespace conform {

enum class LayoutClass { Contiguous, ChannelsLast, Permuted, Gapped, Expanded, Empty };
inline constexpr int kLayoutClasses = 6;

LayoutClass layout_class(const Dims& sizes, const Dims& strides);
std::string_view name(LayoutClass layout);

/// What the cases of one overload and pair covered. Times are seconds into the run.
struct Reach {
  struct Cell {
    std::int64_t tensors = 0;
    double first_at = 0;
  };
  /// Powers of two, each counted in halves.
  struct ErrorBin {
    int tolerance;
    int error;
    auto operator<=>(const ErrorBin&) const = default;
  };

  /// How the cases of one dtype ended on which the reference returned.
  struct Verdicts {
    std::int64_t passed = 0;
    std::int64_t failed = 0;
    std::int64_t declined = 0;
  };

  std::map<std::pair<DType, LayoutClass>, Cell> cells;
  /// By the dtype of a case's first operand, or else of its first result.
  std::map<DType, Verdicts> verdicts;
  /// When fuzzing: each time that the count of branches taken in the kernels rose, and to what.
  std::vector<std::pair<double, std::int64_t>> branches;
  /// For each float16 result with bounds, the element that used most of its tolerance.
  std::set<ErrorBin> half_errors;
  double worst_share = 0;  ///< the most that any of them used

  void add_half_error(double tolerance, double error);
  void add(const Reach& later);
  void delay(double seconds);
  std::int64_t branch_count() const { return branches.empty() ? 0 : branches.back().second; }
};

}  // namespace conform
