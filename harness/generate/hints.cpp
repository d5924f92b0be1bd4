#include "harness/generate/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "core/tensor_spec.h"
#include "core/text.h"

namespace conform {
namespace {

constexpr std::int64_t kHighestHintedRank = 6;

template <typename T>
void remember(std::vector<T>& known, T item) {
  constexpr std::size_t kMostHints = 48;
  if (known.size() < kMostHints && std::find(known.begin(), known.end(), item) == known.end()) {
    known.push_back(std::move(item));
  }
}

/// Also as people and C++ spell them: "bf16", "kHalf", "LongTensor".
std::optional<DType> dtype_meant_by(std::string_view word) {
  static const std::map<std::string_view, std::string_view> kShort{
      {"fp16", "float16"},      {"f16", "float16"},          {"bf16", "bfloat16"},
      {"fp32", "float32"},      {"f32", "float32"},          {"fp64", "float64"},
      {"fp8", "float8_e4m3fn"}, {"float8", "float8_e4m3fn"}, {"byte", "uint8"},
      {"char", "int8"},         {"floating", "float32"},     {"integer", "int64"},
      {"integral", "int64"},    {"boolean", "bool"},         {"complex", "complex64"}};
  std::string lower = lower_case(without_prefix(word, "k"));
  if (lower.ends_with("tensor")) lower.resize(lower.size() - 6);
  const auto found = kShort.find(lower);
  const std::optional<DType> dtype = find_dtype(found == kShort.end() ? lower : found->second);
  return dtype && std::ranges::count(tensor_dtypes(), *dtype) > 0 ? dtype : std::nullopt;
}

std::optional<std::int64_t> rank_meant_by(std::string_view word) {
  static const std::map<std::string, std::int64_t> kRanks{
      {"scalar", 0}, {"vector", 1}, {"one", 1},  {"matrix", 2}, {"matrices", 2},
      {"two", 2},    {"three", 3},  {"four", 4}, {"nchw", 4},   {"nhwc", 4}};
  const auto found = kRanks.find(lower_case(word));
  return found == kRanks.end() ? std::nullopt : std::optional(found->second);
}

bool is_word(std::string_view text) {
  constexpr std::size_t kLongestWord = 24;
  return !text.empty() && text.size() <= kLongestWord &&
         std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '*';
         });
}

/// What stands between each of these brackets or quotes and the next that closes it.
std::vector<std::string_view> enclosed(std::string_view text, char open, char close) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(open); at != text.npos; at = text.find(open, at + 1))
    parts.push_back(text.substr(at + 1, text.find(close, at + 1) - at - 1));
  return parts;
}

/// Nothing unless it is a list of names and numbers.
Dims shape_meant_by(std::string_view list) {
  Dims sizes;
  for (const std::string_view item : split(list, ',')) {
    const std::string_view word = trim(item);
    if (!is_word(word)) return {};
    std::from_chars(word.data(), word.data() + word.size(), sizes.emplace_back(-1));
  }
  return std::ssize(sizes) <= kHighestHintedRank ? sizes : Dims{};
}

}  // namespace

bool is_source_location(std::string_view word) {
  return contains(word, "/") && contains(word, ":");
}

std::string demand_of(const Outcome& refusal) {
  std::string_view message = refusal.message;
  std::string place;
  for (const std::string_view word : split(message, ' ')) {
    if (is_source_location(word)) place = word;
  }
  for (const char* mark : {" got ", " Got ", " found ", " Found ", " but is ", " but has "})
    message = message.substr(0, message.find(mark));
  return fmt::format("{} {} {}", message, contains(message, place) ? "" : place, refusal.check);
}

void Hints::learn_from(std::string_view message) {
  constexpr std::size_t kLongestNumber = 4;
  const auto remember_rank = [&](std::int64_t rank) {
    if (rank <= kHighestHintedRank) remember(ranks, rank);
  };
  std::string spaced;
  for (const std::string_view word : split(message.substr(message.find(':') + 1), ' ')) {
    if (!is_source_location(word)) spaced.append(word).append(" ");
  }
  constexpr std::size_t kLongestInteger = 12;
  Dims lengths;
  for (const std::string_view list : enclosed(spaced, '[', ']'))
    lengths.push_back(1 + std::ranges::count(list, ','));
  for (const std::string_view pair : {"[]", "()"}) {
    for (const std::string_view list : enclosed(spaced, pair[0], pair[1])) {
      const Dims shape = shape_meant_by(list);
      if (shape.size() > 1 && std::ranges::max(shape) <= kMaxSpelledOut) remember(shapes, shape);
    }
  }
  for (const char quote : {'\'', '"'}) {
    for (const std::string_view word : enclosed(spaced, quote, quote)) {
      if (is_word(word)) remember(options, std::string(word));
    }
  }
  for (char& letter : spaced) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_') letter = ' ';
  }
  for (const std::string_view token : split(spaced, ' ')) {
    const std::size_t digits = std::min(token.find_first_not_of("0123456789"), token.size());
    if (digits == 0) {
      remember(words, std::string(token));
      if (const auto dtype = dtype_meant_by(token)) remember(dtypes, *dtype);
      if (const auto rank = rank_meant_by(token)) remember_rank(*rank);
    } else if (digits <= kLongestInteger) {
      const std::int64_t number = std::stoll(std::string(token.substr(0, digits)));
      remember(integers, number);
      if (digits > kLongestNumber) continue;
      remember(numbers, number);
      remember_rank(number);
    }
  }
  std::ranges::for_each(lengths, remember_rank);
}

bool Hints::mentions(std::string_view argument) const {
  const std::string name = lower_case(argument);
  return std::ranges::any_of(words, [&](const std::string& word) {
    const std::string lower = lower_case(word);
    const bool is_plural = lower.size() > 3 && lower.ends_with('s');
    return lower == name || (is_plural && contains(name, lower.substr(0, lower.size() - 1)));
  });
}

}  // namespace conform
