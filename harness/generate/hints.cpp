#include "harness/generate/hints.h"

#include <algorithm>
#include <cctype>
#include <map>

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

/// The lengths of the lists in square brackets.
Dims list_lengths(std::string_view text) {
  Dims lengths;
  for (std::size_t open = text.find('['); open != std::string_view::npos;
       open = text.find('[', open + 1)) {
    const std::string_view list = text.substr(open, text.find(']', open) - open);
    lengths.push_back(1 + std::ranges::count(list, ','));
  }
  return lengths;
}

}  // namespace

bool is_source_location(std::string_view word) {
  return contains(word, "/") && contains(word, ":");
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
  const Dims lengths = list_lengths(spaced);
  for (char& letter : spaced) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_') letter = ' ';
  }
  for (const std::string_view token : split(spaced, ' ')) {
    const std::size_t digits = std::min(token.find_first_not_of("0123456789"), token.size());
    if (digits == 0) {
      remember(words, std::string(token));
      if (const auto dtype = dtype_meant_by(token)) remember(dtypes, *dtype);
      if (const auto rank = rank_meant_by(token)) remember_rank(*rank);
    } else if (digits <= kLongestNumber) {
      const std::int64_t number = std::stoi(std::string(token.substr(0, digits)));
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
