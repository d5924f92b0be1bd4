#include "core/lenient_json.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("+-.", {&letter, 1});
}

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == text.npos ? text.size() : found + end.size();
}

/// Of the comment or fence line that the text starts with; 0 if it starts with neither.
std::size_t ignored_length(std::string_view text, int depth) {
  const bool is_fence = depth == 0 && (text.starts_with("```") || text.starts_with("~~~"));
  if (is_fence) {
    const std::size_t line = length_through(text, "\n", 0);
    return std::min(line, text.substr(0, line).find('{'));
  }
  if (text.starts_with("//") || text.starts_with('#')) return length_through(text, "\n", 0);
  if (!text.starts_with("/*")) return 0;
  if (text.find("*/", 2) == text.npos) throw InputError("a /* comment is not closed");
  return length_through(text, "*/", 2);
}

std::size_t token_length(std::string_view text) {
  if (text[0] != '"') {
    return std::max<std::size_t>(1, std::ranges::find_if_not(text, is_in_word) - text.begin());
  }
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

std::string_view strict_token(std::string_view token) {
  constexpr std::string_view kNaN = R"({"float":"nan"})";
  constexpr std::string_view kAbove = R"({"float":"inf"})";
  constexpr std::string_view kBelow = R"({"float":"-inf"})";
  static const std::map<std::string_view, std::string_view> kWords{
      {"True", "true"}, {"False", "false"},   {"None", "null"},      {"NaN", kNaN},
      {"nan", kNaN},    {"Infinity", kAbove}, {"-Infinity", kBelow}, {"inf", kAbove},
      {"-inf", kBelow}, {"Inf", kAbove},      {"-Inf", kBelow}};
  const auto found = std::isalpha(static_cast<unsigned char>(token.back())) != 0
                         ? kWords.find(token)
                         : kWords.end();
  return found == kWords.end() ? token : found->second;
}

}  // namespace

std::string strict_json(std::string_view text) {
  std::string strict;
  int depth = 0;
  std::size_t commas = 0;
  char previous = 0;
  std::size_t spare_comma =
      std::string::npos;  // where one stands that only a value has come before
  while (!text.empty()) {
    if (const std::size_t length = ignored_length(text, depth); length > 0) {
      for (const char letter : text.substr(0, length)) strict += letter == '\n' ? '\n' : ' ';
      text.remove_prefix(length);
      continue;
    }
    const std::string_view token = text.substr(0, token_length(text));
    const char first = token[0];
    if (first == '[' || first == '{') ++depth;
    if (first == ']' || first == '}') {
      --depth;
      if (spare_comma != std::string::npos) strict[spare_comma] = ' ';
    }
    if (depth > kMaxNesting) throw InputError("nested more than {} levels deep", kMaxNesting);
    if ((first == ',' || first == '[' || first == '{') && ++commas > kMaxJsonValues) {
      throw InputError("more than the limit of {} values", kMaxJsonValues);
    }
    if (std::isspace(static_cast<unsigned char>(first)) == 0) {
      const bool follows_a_value = !contains("[{,:", {&previous, 1});
      spare_comma = first == ',' && follows_a_value ? strict.size() : std::string::npos;
      previous = first;
    }
    strict += strict_token(token);
    text.remove_prefix(token.size());
  }
  return strict;
}

}  // namespace conform
