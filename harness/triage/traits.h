#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/finding.h"

namespace conform {

using Traits = std::set<std::string>;

/// A form of "strided", which tensors take on as their sizes shrink to 1.
inline constexpr std::string_view kUnitStrides = "unit-strides";

/// Among its fill or its listed values. Seeded ones are all small and positive.
bool has_stated_value(const TensorSpec& tensor, bool (*fits)(const Scalar&));

/// That of a program which makes such a call.
std::string call_trait(const Call& call);

/// What sets a call apart from the plainest call of its operator (docs/known-lists.md).
Traits traits_of(const Call& call);

/// Those of its call, and whether it needs earlier calls or luck.
Traits traits_of(const Evidence& evidence);

/// The traits that tell this cause from others, given a call that the shrinker is done with.
/// An error message says more than they would, so findings about errors have none.
std::vector<std::string> needs_of(const Evidence& smallest);

/// The `arg:` traits alone.
Traits arguments_among(const Traits& traits);
Traits needed_arguments(const Finding& finding);
bool has_all(const Traits& traits, const std::vector<std::string>& needs);

/// Whether a known list may name it as a need.
bool is_trait(std::string_view text);

}  // namespace conform
