#include "reports/escape.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"

namespace conform {
namespace {

/// Whether it steers a terminal, breaks or reorders a line, or is forbidden in XML.
bool is_control(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

std::string escape_of(std::uint32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\t') return "\\t";
  return code <= 0xff ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char& c : text) result += c == old ? replacement : std::string_view(&c, 1);
  return result;
}

/// More backticks than the text has in a row.
std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  return std::string(shortest, '`');
}

}  // namespace

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto bytes =
      utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  if (bytes < 1) return {static_cast<unsigned char>(text.front()), 1, 1, /*is_stray=*/true};
  return {static_cast<std::uint32_t>(code), static_cast<std::size_t>(bytes),
          static_cast<std::size_t>(utf8proc_charwidth(code))};
}

std::string printable(std::string_view text, bool keeps_lines) {
  std::string result;
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.is_stray || (is_control(next.code) && !(keeps_lines && next.code == '\n'))) {
      result += escape_of(next.code);
    } else {
      result += text.substr(0, next.bytes);
    }
    text.remove_prefix(next.bytes);
  }
  return result;
}

std::string python_string(std::string_view text) {
  return '"' + printable(replaced(replaced(text, '\\', "\\\\"), '"', "\\\"")) + '"';
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("_-+./:,@%", std::string(1, c));
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  if (printable(text) == text) return '\'' + replaced(text, '\'', "'\\''") + '\'';
  std::string word = "$'";
  for (const unsigned char c : text) {
    word += is_plain(c) ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  }
  return word + '\'';
}

std::string markdown_code_span(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", printable(text));
}

std::string markdown_code_block(std::string_view lines, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{0}\n", fence_for(lines, 3), language, lines);
}

}  // namespace conform
