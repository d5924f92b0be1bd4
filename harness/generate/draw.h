#pragma once

#include <functional>
#include <vector>

#include "core/value.h"
#include "harness/generate/choices.h"

namespace conform {

/// What the pair under test can take, and what the user asked for.
struct DrawOptions {
  bool values = false;          ///< values are compared, so they should vary
  bool extreme_values = false;  ///< there are error bounds, so NaN and overflow can be judged
  bool all_dtypes = false;      ///< float8, complex32 and the wide unsigned dtypes too
  bool devices = false;         ///< a side takes device labels
  bool mixed_devices = false;   ///< both do
  bool huge_sizes = false;      ///< neither allocates
  std::vector<DType> dtypes;    ///< --dtype; empty for any
  /// If a side compiles its calls, how many in a row share a signature (signatures.h); else 0.
  std::int64_t cases_per_signature = 0;
  /// A side generates code, so the inputs that compilers get wrong should be common. It needs
  /// `values` and `extreme_values`.
  bool for_compilers = false;
  bool for_passes = false;     ///< a side only rewrites programs
  bool without_seeds = false;  ///< --no-seeds
  bool is_custom = false;      ///< the operator is not ATen's
  /// A side is slow, so that it pays to choose among several draws (variety.h).
  bool chooses = false;
  bool writes = false;        ///< a program may write in place
  bool sees_storage = false;  ///< and may depend on how its tensors lie in memory
};

/// The dtypes that a family's operators mostly accept.
enum class DTypes {
  Any,
  Numeric,   ///< all but bool
  Real,      ///< integers and floats
  Ordered,   ///< bool, integers and floats
  Integral,  ///< bool and integers
  Floating,
  Inexact,  ///< floats and complex
  Wide,     ///< float32 and float64
};

/// Draws the parts of one case. A few decisions are made once for the case, so that its tensors
/// are often all plain, or all laid out alike.
class Draw : public Choices {
 public:
  Draw(Choices& source, const DrawOptions& options);

  std::uint64_t below(std::uint64_t count) override { return source_.below(count); }
  const DrawOptions& options() const { return options_; }
  /// As `chance` when drawing for compilers. Otherwise false, and no choice is used up.
  bool chance_for_compilers(int percent) { return options_.for_compilers && chance(percent); }

  // shapes.cpp

  /// Mostly 2 to 5, often 1, now and then 0; never below `least`.
  std::int64_t size(std::int64_t least = 0);
  /// Near a multiple of 8 to 256, where vector loops and blocks end.
  std::int64_t boundary_size();
  /// Within 2 of a vector width from 8 to 64, so that a vector loop has a short or a long tail.
  std::int64_t vector_length(std::int64_t least = 0);
  /// Of at most a few thousand elements. Now and then one size is a boundary size.
  Dims shape(std::int64_t least_rank = 0, std::int64_t most_rank = 6, std::int64_t least_size = 0);
  /// Mostly `shape` itself, else with leading dimensions dropped and some sizes 1.
  Dims broadcastable_to(const Dims& shape);
  /// A dimension of a tensor of that rank, now and then counted from the back. Rank 0 has 0 and -1.
  std::int64_t dim(std::int64_t rank);
  /// `count` different dimensions, in any order.
  Dims dims(std::int64_t rank, std::int64_t count);
  Dims permutation(std::int64_t count);

  // dtypes.cpp

  /// One of the set, and rarely one outside it.
  DType dtype(DTypes set = DTypes::Any);
  /// For a second operand that is promoted: mostly `first`, else another of the set.
  DType dtype_beside(DType first, DTypes set = DTypes::Any);

  // layouts.cpp

  /// Gives the tensor a layout that a program could make: permuted, stepped, expanded or offset.
  TensorSpec laid_out(const TensorSpec& tensor);
  /// The same, trying for one that is neither plain nor the one that it has.
  TensorSpec laid_out_anew(const TensorSpec& tensor);

  // values.cpp

  /// Lists what `element` gives for each element. Past `kLargestDrawn`, one of them fills it.
  static TensorSpec filled(TensorSpec tensor, const std::function<Scalar()>& element);
  /// With a drawn layout and drawn values.
  TensorSpec tensor(DType dtype, const Dims& sizes);
  /// With values from `low` to `high`, both included: indices, probabilities, variances.
  TensorSpec tensor_between(DType dtype, const Dims& sizes, double low, double high);
  /// Mostly one whose category is no higher than that of `operand`.
  Scalar scalar(DType operand);
  Scalar element(DType dtype);
  /// A factor that is not whole, often so near 1 that it leaves a small size as it is.
  double fractional_scale() { return pick({1.05, 1.1, 1.2, 1.3, 1.5, 1.75, 2.3, 0.9, 0.75, 0.6}); }

 private:
  enum class LayoutMood { Plain, Alike, Free };
  enum class ValueMood { Ordinary, Steps, Wide, Special };

  TensorSpec laid_out_in_order(const TensorSpec& tensor, const Dims& order, int percent_irregular);
  Dims any_order(std::int64_t rank);
  /// At an end of the dtype's range, or just past it.
  Scalar scalar_at_limit(DType operand);
  double real(const FloatFormat& format);
  std::int64_t integer(IntegerRange range);

  Choices& source_;
  const DrawOptions& options_;
  LayoutMood layout_mood_;
  ValueMood value_mood_;
  Dims shared_order_;
};

}  // namespace conform
