#include "harness/compare/symptom.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/text.h"

namespace conform {
namespace {

constexpr std::size_t kWordsKept = 12;

/// Keeps only the words that stand outside brackets, between spaces.
std::string without_brackets(std::string_view message) {
  std::string text;
  int depth = 0;
  for (const char letter : message) {
    if (contains("([{<", {&letter, 1}) && (letter != '<' || text.ends_with("complex"))) ++depth;
    const bool is_word =
        std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '/';
    text += depth == 0 && is_word ? letter : ' ';
    if (contains(")]}>", {&letter, 1}) && depth > 0) --depth;
  }
  return text;
}

bool varies_with_the_case(std::string_view word, std::string_view op) {
  // C++ and legacy spellings of dtypes, and the words of numbers and devices.
  static const std::set<std::string_view> kWords{
      "complex", "complexfloat", "complexdouble", "complexhalf", "unsigned", "signed",
      "torch",   "aten",         "nan",           "inf",         "true",     "false",
      "cpu",     "cuda",         "meta",          "e",           "j",        "x"};
  const std::string lower = lower_case(word);
  const bool is_legacy_type =
      lower.ends_with("tensor") && find_dtype(lower.substr(0, lower.size() - 6));
  return lower.find_first_of("0123456789/") != std::string::npos || kWords.contains(lower) ||
         find_dtype(lower) || is_legacy_type ||
         (lower.starts_with("cpu") && lower.ends_with("type")) || lower == op ||
         lower.starts_with(std::string(op) + "_");
}

}  // namespace

std::string error_symptom(std::string_view message, const Schema& schema) {
  const std::string name = lower_case(schema.functional_name());
  const std::string_view op = std::string_view(name).substr(name.rfind(':') + 1);
  const std::string text = without_brackets(message);
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (words.size() < kWordsKept && !varies_with_the_case(word, op)) words.emplace_back(word);
  }
  return join(words, " ");
}

}  // namespace conform
