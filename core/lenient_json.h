#pragma once

#include <string>
#include <string_view>

namespace conform {

inline constexpr int kMaxNesting = 32;
inline constexpr std::size_t kMaxJsonValues = std::size_t{1} << 22;

/// Strict JSON for what people type or paste, with every line where it was. It drops a Markdown
/// fence, comments (`//`, `/* */`, `#`) and trailing commas, and rewrites Python's `True`, `False`
/// and `None` and a bare `NaN` or `Infinity`. Any other mistake is left for the parser to name.
/// Throws InputError beyond the limits above, before any memory goes into the document.
std::string strict_json(std::string_view text);

}  // namespace conform
