#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/endings.h"
#include "core/value.h"

namespace conform {

/// A result's values, in row-major order of its sizes.
struct Elements {
  std::vector<std::int64_t> integers;  ///< for bool and integer dtypes
  /// For the others; a complex element takes two. The oracle does not round these to the dtype.
  std::vector<double> reals;
  /// From the oracle, one for each element: what a correct kernel may lose before it rounds to the
  /// result's dtype. Infinity says that any value is right, NaN included.
  std::vector<double> bounds;
};

/// A size that depends on data, of which a meta kernel knows only the range.
struct OpenSize {
  std::size_t dim;
  std::int64_t min;
  std::int64_t max;
  /// If it is `factor` times a symbol plus `offset`: equal symbols stand for equal numbers.
  std::string symbol;
  std::int64_t factor = 1;
  std::int64_t offset = 0;
};

struct TensorResult {
  DType dtype = DType::Float32;
  /// An open size is given a stand-in above 1, so that the strides still show their order.
  Dims sizes;
  Dims strides;
  std::int64_t offset = 0;
  Device device;
  /// The first tensor argument ("self", "tensors[1]") whose storage it shares, else the first
  /// earlier result ("result 0"); empty if it has its own.
  std::string shares;
  std::vector<OpenSize> open_sizes;
  std::string layout = "strided";  ///< any other has no strides
  /// Absent for meta kernels, for uninitialised and random results, and when not asked for.
  std::optional<Elements> elements;
  /// Those of "conj", "neg" and "requires_grad" that are set.
  std::vector<std::string> flags;
  bool has_open_offset = false;  ///< it depends on data, and `offset` says nothing
};

struct NumberResult {
  std::optional<Scalar> value;  ///< absent if it depends on data that the implementation lacks
};

/// Strings stand for dtypes and whatever else an operator returns.
using Result = std::variant<None, TensorResult, NumberResult, std::string>;

enum class Status {
  Returned,
  Rejected,       ///< it raised: the call is invalid
  Unimplemented,  ///< it has the operator, but no kernel for this dtype
  Missing,        ///< it has no kernel for the operator
  Crashed,        ///< it died or hung
  Declined,       ///< it can give no verdict: counted, not compared
};

/// A tensor argument as the call left it.
struct ArgumentAfter {
  std::string name;
  TensorResult tensor;
};

/// The way that a call took through Python kernels, if the worker was asked to follow it.
struct Trail {
  /// The low byte tells apart the branches that leave one place.
  std::vector<std::uint64_t> branches;
  /// The numbers and words in the condition of a branch, given when a process first takes it.
  std::vector<std::pair<std::uint64_t, Value>> constants;

  void add(const Trail& other) {
    branches.insert(branches.end(), other.branches.begin(), other.branches.end());
    constants.insert(constants.end(), other.constants.begin(), other.constants.end());
  }
};

struct Past;

/// What an implementation did with a call.
struct Outcome {
  Status status = Status::Returned;
  std::string message;          ///< unless it returned
  std::vector<Result> results;  ///< tuples and lists flattened
  /// The arguments that the schema marks as written or whose metadata changed, less those returned.
  std::vector<ArgumentAfter> arguments_after;
  /// The tensor arguments whose data was seen to change.
  std::vector<std::string> written;

  // From a run on symbolic sizes, whose results above are those at the call's own sizes:

  /// The result sizes and guards as text, for people.
  std::string expressions;
  /// The dimensions above 1 that it tied to their present value, each as "self.size(0)".
  std::vector<std::string> pinned;
  /// For each of Request::resized, what the same expressions give there: Declined where a guard
  /// does not admit those sizes, Rejected where they break a requirement.
  std::vector<Outcome> at_other_sizes;

  Trail trail;

  /// Why it declined. If it returned, a part of its results is not described, as `message` says.
  std::optional<Gap> gap;
  double hung_after = 0;  ///< in seconds, if it crashed by not answering
  /// The calls that its process had made before, if it keeps one.
  std::shared_ptr<const Past> past;
  /// After a backward pass: the arguments whose gradients are the last of the results.
  std::vector<std::string> gradients;
  bool failed_in_backward = false;
  /// If it raised because it has found a fault of its own: the name of that kind of finding.
  std::string own_fault;

  // Of a custom operator's refusal:

  std::string check;           ///< the source of the statement that raised
  bool is_deliberate = false;  ///< its author's own check did
  bool is_ruled_out = false;   ///< a stated precondition did, before any kernel ran
  std::string doubt;           ///< why it may be no fault, if so

  static Outcome failure(Status status, std::string message) {
    return {.status = status, .message = std::move(message)};
  }
  static Outcome hang(double seconds);
  static Outcome declined(Gap gap, std::string message) {
    return {.status = Status::Declined, .message = std::move(message), .gap = gap};
  }
  /// The argument whose gradient that result is, or nothing.
  std::string gradient_at(std::size_t result) const {
    const std::size_t from_back = results.size() - result;
    return result < results.size() && from_back <= gradients.size() ? gradients.end()[-from_back]
                                                                    : "";
  }
  bool returned() const { return status == Status::Returned; }
  bool refused() const { return status == Status::Rejected || status == Status::Unimplemented; }
};

}  // namespace conform
