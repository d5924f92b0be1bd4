#include "reports/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "reports/escape.h"

namespace conform {
namespace {

/// As much of it as fits in so many columns, and at least one character.
std::string_view first_columns(std::string_view text, std::size_t width) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    const Character next = first_character(text.substr(end));
    used += next.columns;
    if (used > width && end > 0) break;
    end += next.bytes;
  }
  return text.substr(0, end);
}

}  // namespace

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (Character next{}; !text.empty(); text.remove_prefix(next.bytes))
    width += (next = first_character(text)).columns;
  return width;
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text) + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string clipped(std::string_view text, std::size_t width) {
  std::string whole = printable(text);
  if (width_of(whole) <= width) return whole;
  return std::string(first_columns(whole, width - 3)) + "...";
}

Lines wrapped(std::string_view text, std::size_t width) {
  Lines lines;
  for (const std::string_view paragraph : split(text, '\n')) {
    const std::string whole = printable(paragraph);
    for (std::string_view rest = trim(whole); !rest.empty();) {
      std::size_t end = first_columns(rest, width).size();
      if (end < rest.size()) end = std::min(end, rest.rfind(' ', end));
      lines.emplace_back(rest.substr(0, end));
      rest = trim(rest.substr(end));
    }
  }
  return lines;
}

Lines labelled(std::string_view label, std::string_view text, std::size_t width) {
  Lines lines = wrapped(text, width - width_of(label));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i].insert(0, padded(i == 0 ? label : "", width_of(label)));
  }
  return lines;
}

Lines in_columns(const std::vector<Lines>& rows) {
  std::vector<std::size_t> widths;
  for (const Lines& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  Lines lines;
  for (const Lines& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += padded(row[i], widths[i] + 2);
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return lines;
}

std::string block(const Lines& lines, std::size_t indent) {
  std::string text;
  for (const std::string& line : lines) {
    text += std::string(line.empty() ? 0 : indent, ' ') + line + '\n';
  }
  return text;
}

std::string with_commas(std::int64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string first_few(std::vector<std::string> items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  const std::size_t rest = items.size() - most;
  items.resize(most);
  return fmt::format("{} and {} more", join(items, ", "), with_commas(rest));
}

}  // namespace conform
