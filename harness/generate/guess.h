#pragma once

#include <string>
#include <vector>

#include "core/call.h"
#include "harness/generate/draw.h"
#include "harness/generate/hints.h"

namespace conform {

/// Draws arguments from their types and names alone, to suit one main tensor.
class Guesser {
 public:
  /// With a main tensor of its own drawing.
  Guesser(Draw& draw, const Hints& hints);
  /// Around the first tensor of a call, if it has one.
  Guesser(Draw& draw, const Hints& hints, const Call& call);

  Call call(const SchemaPtr& schema);
  /// Now and then None or the default, where the parameter has one.
  Value argument(const Parameter& parameter);
  /// One value of the parameter's type, or one item if that is a list.
  Value item(const Parameter& parameter);

 private:
  Value list(const Parameter& parameter);
  TensorSpec tensor(const Parameter& parameter);
  Dims related_sizes();
  std::int64_t known_size();
  std::int64_t integer(const Parameter& parameter);
  std::string word(const Parameter& parameter);

  Draw& draw_;
  const Hints& hints_;
  DType dtype_;
  Dims sizes_;
  Dims seen_sizes_;
  bool has_main_ = false;
  bool uniform_;                  ///< all tensors take the main one's sizes
  std::int64_t tensors_in_list_;  ///< lists of tensors and of scalars mostly go in step
};

/// Says what kind of argument no case can hold, if the schema requires one.
std::optional<std::string> inexpressible_argument(const Schema& schema);

}  // namespace conform
