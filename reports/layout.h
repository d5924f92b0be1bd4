#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

/// The width that text for people, and scripts, keep to where they can.
inline constexpr std::size_t kLineWidth = 100;

using Lines = std::vector<std::string>;

/// In characters.
std::size_t width_of(std::string_view text);
std::string padded(std::string_view text, std::size_t width);
/// Printable, and cut short with "..." if it is wider.
std::string clipped(std::string_view text, std::size_t width);
/// Printable lines, broken at spaces. A word that is wider than a line is broken too.
Lines wrapped(std::string_view text, std::size_t width);
/// The same, with `label` before the first line and spaces before the rest.
Lines labelled(std::string_view label, std::string_view text, std::size_t width = kLineWidth);
/// Rows of cells as lines, in columns two spaces apart.
Lines in_columns(const std::vector<Lines>& rows);
/// Each line indented and ended.
std::string block(const Lines& lines, std::size_t indent = 0);

/// "12,345"
std::string with_commas(std::int64_t number);
/// "1 case", "1,200 cases"
std::string counted(std::int64_t number, std::string_view noun);
/// "a, b, c and 12 more"
std::string first_few(std::vector<std::string> items, std::size_t most);

}  // namespace conform
