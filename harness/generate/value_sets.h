#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

/// What all the values of a call have in common. One odd value among ordinary ones is not enough
/// where a reduction drowns it, or where a mistake shows only if no element hides it.
enum class ValueSet {
  Usual,  ///< as `Draw::tensor` draws them
  NearOverflow,
  NearUnderflow,  ///< for integers, near the lowest
  BeyondRoot,     ///< their squares overflow
  Positive,
  Negative,
  Distinct,
  WholeQuotients,  ///< the first operand is nearly a multiple of the second
  Cancelling,      ///< their sum or their difference is nearly zero
  OneNan,          ///< as they are, but for one element of each floating operand
};

/// Each as often as it should be drawn. The usual ones have several moods, NaN among them.
inline constexpr ValueSet kValueSets[] = {
    ValueSet::Usual,          ValueSet::Usual,     ValueSet::NearOverflow, ValueSet::NearUnderflow,
    ValueSet::BeyondRoot,     ValueSet::Positive,  ValueSet::Negative,     ValueSet::Distinct,
    ValueSet::WholeQuotients, ValueSet::Cancelling};

/// The operands get values of that set; indices and masks keep theirs.
Call with_value_set(Draw& draw, ValueSet set, Call call);

}  // namespace conform
