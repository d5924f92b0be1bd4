#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

/// One aspect of both outcomes. The cells are not yet escaped.
struct OutcomeRow {
  std::string label;
  std::string subject;
  std::string reference;
  bool marked = false;  ///< the finding is about this row
};

/// The two outcomes side by side: in detail where they differ, and in brief elsewhere.
std::vector<OutcomeRow> outcome_table(const Evidence& evidence);

/// The subject's name, with its mode if it has several.
std::string subject_label(const Finding& finding);

const Outcome& outcome_of(const Evidence& evidence, Side side);
/// The result or argument of an outcome that a place points at, if it has one there.
std::optional<Result> result_at(const Outcome& outcome, const Place& place);
/// One element of a result, if its values were recorded.
std::optional<Scalar> element_of(const TensorResult& tensor, std::int64_t element);
/// The index of an element that is given in row-major order.
Dims index_of_element(const Dims& sizes, std::int64_t element);

}  // namespace conform
