#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/html/parts.h"
#include "reports/layout.h"

namespace conform::html {
namespace {

constexpr int kStripColumn = 16;
constexpr int kStripRow = 4;

std::string_view short_name(DType dtype) {
  constexpr std::string_view kNames[]{"b",    "u8",  "i8",   "i16",  "i32",   "i64",  "f16",
                                      "bf16", "f32", "f64",  "c64",  "c128",  "c32",  "u16",
                                      "u32",  "u64", "e4m3", "e5m2", "e4m3z", "e5m2z"};
  return kNames[static_cast<int>(dtype)];
}

std::string slanted_names(int left, int column, int baseline) {
  std::string names;
  for (const DType dtype : tensor_dtypes()) {
    names += fmt::format(R"svg(<text transform="translate({} {}) rotate(-65)">{}</text>)svg",
                         left + static_cast<int>(dtype) * column + column / 2 + 2, baseline,
                         short_name(dtype));
  }
  return names;
}

}  // namespace

void add_coverage_grid(const RunResults& run, Json& figures) {
  constexpr int kLeft = 80;
  constexpr int kTop = 38;
  constexpr int kColumn = 15;
  constexpr int kRow = 24;
  std::map<std::pair<DType, LayoutClass>, std::set<std::string_view>> overloads;
  std::size_t most = 0;
  for (const OpSummary& op : run.ops) {
    for (const auto& [key, cell] : op.reach.cells) {
      overloads[key].insert(op.op);
      most = std::max(most, overloads[key].size());
    }
  }
  if (most == 0) return;
  std::string svg = slanted_names(kLeft, kColumn, kTop - 4);
  for (int row = 0; row < kLayoutClasses; ++row) {
    const auto layout = static_cast<LayoutClass>(row);
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", kLeft - 5,
                       kTop + row * kRow + 15, name(layout));
    for (const DType dtype : tensor_dtypes()) {
      const std::size_t count = overloads[{dtype, layout}].size();
      svg += fmt::format(
          R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}" opacity="{:.2f}"><title>{} {}: {}</title></rect>)",
          count == 0 ? "blank" : "mark", kLeft + static_cast<int>(dtype) * kColumn,
          kTop + row * kRow, kColumn - 1, kRow - 1,
          count == 0 ? 1 : 0.15 + 0.85 * static_cast<double>(count) / static_cast<double>(most),
          name(layout), name(dtype), counted(static_cast<std::int64_t>(count), "overload"));
    }
  }
  figures.push_back({{"id", "grid"},
                     {"label", "coverage by dtype and layout"},
                     {"svg", svg},
                     {"caption", fmt::format("Overloads compared with each dtype and layout: the "
                                             "darkest stands for {}, grey for none.",
                                             with_commas(static_cast<std::int64_t>(most)))}});
}

std::string coverage_strip_heading() {
  return fmt::format(R"(<svg width="{}" height="36">{}</svg>)",
                     kStripColumn * (tensor_dtypes().size() + 1),
                     slanted_names(0, kStripColumn, 34));
}

std::string coverage_strip(const Reach& reach) {
  if (reach.cells.empty()) return "";
  // A path for each shade, since a sweep has a quarter of a million cells.
  std::array<std::string, 3> shades;
  for (const auto& [key, cell] : reach.cells) {
    if (category(key.first) == Category::Opaque) continue;
    shades[cell.tensors < 10    ? 0
           : cell.tensors < 100 ? 1
                                : 2] +=
        fmt::format("M{} {}h.9", static_cast<int>(key.first), static_cast<int>(key.second));
  }
  const std::size_t columns = tensor_dtypes().size();
  return fmt::format(
      R"(<svg class="strip" width="{}" height="{}" viewBox="0 -.5 {} {}" preserveAspectRatio="none">)"
      R"(<path opacity=".3" d="{}"/><path opacity=".6" d="{}"/><path d="{}"/></svg>)",
      kStripColumn * columns, kStripRow * kLayoutClasses, columns, kLayoutClasses, shades[0],
      shades[1], shades[2]);
}

}  // namespace conform::html
