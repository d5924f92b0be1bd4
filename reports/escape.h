#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace conform {

// Cases, operator names and error messages are other people's text. These keep it text.

struct Character {
  std::uint32_t code;
  std::size_t bytes;
  std::size_t columns;
  bool is_stray = false;  ///< a byte that is no UTF-8
};
Character first_character(std::string_view text);

/// Valid UTF-8: control characters and stray bytes become escapes such as `\x1b`.
std::string printable(std::string_view text, bool keeps_lines = false);
/// A Python string literal.
std::string python_string(std::string_view text);
/// One word of a shell command, quoted only if it needs to be.
std::string shell_word(std::string_view text);
std::string markdown_code_span(std::string_view text);
/// `lines` must end with a line break.
std::string markdown_code_block(std::string_view lines, std::string_view language);

}  // namespace conform
