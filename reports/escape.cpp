#include "reports/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <optional>

#include "core/text.h"

namespace conform {
namespace {

struct Character {
  std::uint32_t code;
  std::size_t bytes;
};

/// The first character, unless the text starts with something that is not UTF-8.
std::optional<Character> decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t bytes = std::countl_one(lead);
  if (bytes == 0) return Character{lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return std::nullopt;
  std::uint32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kSmallest[bytes] || code > 0x10ffff || surrogate) return std::nullopt;
  return Character{code, bytes};
}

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

std::string xml_line(std::string_view line) {
  const std::string without_entities = replaced(printable(line), '&', "&amp;");
  return replaced(replaced(replaced(without_entities, '<', "&lt;"), '>', "&gt;"), '"', "&quot;");
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> next = decode(text);
    const std::size_t bytes = next ? next->bytes : 1;
    if (next && !is_control(next->code)) {
      result += text.substr(0, bytes);
    } else {
      result += escape_of(next ? next->code : static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(bytes);
  }
  return result;
}

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    result += xml_line(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return result + xml_line(text);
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
