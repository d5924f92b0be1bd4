#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "reports/escape.h"
#include "reports/layout.h"

namespace conform::html {

/// `text` is escaped; `style` is a class of report.css.
inline std::string element(std::string_view tag, std::string_view text,
                           std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag,
                     style.empty() ? "" : fmt::format(" class=\"{}\"", style), xml_escaped(text));
}

inline std::string cells(std::string_view tag, const Lines& texts) {
  std::string row;
  for (const std::string& text : texts) row += element(tag, text);
  return row;
}

inline std::string table_row(std::string_view tag, const Lines& texts,
                             std::string_view style = "") {
  return fmt::format("<tr{}>{}</tr>\n", style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     cells(tag, texts));
}

/// `title` is escaped, and `body` is markup.
inline std::string section(std::string_view id, std::string_view title, const std::string& body,
                           bool open) {
  return fmt::format(
      "<details class=\"section\" id=\"{}\"{}><summary>{} <span "
      "class=\"shown\"></span></summary>\n{}</details>\n",
      id, open ? " open" : "", xml_escaped(title), body);
}

}  // namespace conform::html
