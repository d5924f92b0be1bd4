#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view without_prefix(std::string_view text, std::string_view prefix);
bool contains(std::string_view text, std::string_view part);

/// The pieces between separators, less the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// "output" and "path" for "outputPath2" or "output_path".
std::vector<std::string> words_of_name(std::string_view name);

/// Shell-style matching: `*`, `?` and `[…]`.
bool glob_matches(const std::string& pattern, const std::string& text);

/// "; did you mean 'x'?" for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// Of operators, arguments, implementations, keys and patterns, in bytes.
inline constexpr std::size_t kLongestName = 1024;
/// Throws an InputError that says how many of `what` there are, if that is beyond the limit.
void require_at_most(std::size_t limit, std::size_t count, std::string_view what);

std::string to_hex(std::span<const std::byte> bytes);

/// FNV-1a: the same on every machine and in every release, as ids and seeds need.
/// To go on with a text, `so_far` is the hash of what came before.
std::uint64_t stable_hash(std::string_view text, std::uint64_t so_far = 0xcbf29ce484222325);
/// The same, as 16 hex digits.
std::string digest_of(std::string_view text);

}  // namespace conform
