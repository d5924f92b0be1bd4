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

/// Shell-style matching: `*`, `?` and `[…]`.
bool glob_matches(const std::string& pattern, const std::string& text);

/// "; did you mean 'x'?" for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

std::string to_hex(std::span<const std::byte> bytes);

/// FNV-1a: the same on every machine and in every release, as ids and seeds need.
std::uint64_t stable_hash(std::string_view text);
/// The same, as 16 hex digits.
std::string digest_of(std::string_view text);

}  // namespace conform
