#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/text.h"
#include "reports/html/parts.h"
#include "reports/layout.h"

namespace conform::html {
namespace {

constexpr double kPlotLeft = 52;
constexpr double kPlotRight = 380;
constexpr double kPlotTop = 10;
constexpr double kPlotBottom = 168;

/// Both take a share of the axis, from 0 to 1.
double across(double share) { return kPlotLeft + share * (kPlotRight - kPlotLeft); }
double up(double share) { return kPlotBottom - share * (kPlotBottom - kPlotTop); }

using Labeller = std::function<std::string(double share)>;

Json figure(std::string_view id, const std::string& marks, const Labeller& x_label,
            const Labeller& y_label, std::string_view x_title, const std::string& caption) {
  std::string axes;
  for (const double share : {0.0, 0.5, 1.0}) {
    axes += fmt::format(
        R"(<path class="rule" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="end">{}</text>)",
        kPlotLeft, up(share), kPlotRight, kPlotLeft - 4, up(share) + 3, y_label(share));
    axes += fmt::format(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>)", across(share),
                        kPlotBottom + 13, share == 1 ? "end" : "middle", x_label(share));
  }
  axes +=
      fmt::format(R"(<text x="{}" y="196" text-anchor="middle">{}</text>)", across(0.5), x_title);
  return {{"id", id}, {"label", id}, {"svg", axes + marks}, {"caption", caption}};
}

/// `gains` says how much was new at which second.
Json growth_figure(std::string_view id, const std::multimap<double, std::int64_t>& gains,
                   double seconds, const std::string& caption) {
  constexpr int kSteps = 160;
  double total = 0;
  for (const auto& [at, gain] : gains) total += static_cast<double>(gain);
  const double end = std::max({seconds, gains.rbegin()->first, 0.01});
  std::string points;
  double sum = 0;
  auto next = gains.begin();
  for (int step = 0; step <= kSteps; ++step) {
    const double share = static_cast<double>(step) / kSteps;
    for (; next != gains.end() && next->first <= end * share; ++next)
      sum += static_cast<double>(next->second);
    points += fmt::format("{:.1f},{:.1f} ", across(share), up(sum / std::max(total, 1.0)));
  }
  return figure(
      id, fmt::format(R"(<polyline class="curve" points="{}"/>)", points),
      [&](double share) { return fmt::format("{:.{}f}", end * share, end < 10 ? 2 : 0); },
      [&](double share) { return with_commas(std::llround(total * share)); }, "seconds", caption);
}

}  // namespace

void add_coverage_over_time(const RunResults& run, Json& figures) {
  std::multimap<double, std::int64_t> cells;
  std::multimap<double, std::int64_t> branches;
  for (const OpSummary& op : run.ops) {
    for (const auto& [key, cell] : op.reach.cells) cells.emplace(cell.first_at, 1);
    std::int64_t before = 0;
    for (const auto& [at, count] : op.reach.branches)
      branches.emplace(at, count - std::exchange(before, count));
  }
  if (!cells.empty())
    figures.push_back(
        growth_figure("cells-over-time", cells, run.seconds,
                      "Combinations of overload, pair, dtype and layout compared so far."));
  if (!branches.empty())
    figures.push_back(
        growth_figure("branches-over-time", branches, run.seconds,
                      "Branches taken in the kernels so far, summed over overloads and pairs."));
}

void add_half_errors(const RunResults& run, Json& figures) {
  // In the half powers of two of Reach::ErrorBin.
  constexpr double kLowest = -56;
  constexpr double kHighest = 24;
  const auto share_of = [&](int bin) {
    return std::clamp((bin + 0.5 - kLowest) / (kHighest - kLowest), 0.0, 1.0);
  };
  std::set<Reach::ErrorBin> bins;
  std::multimap<double, std::string, std::greater<>> worst;
  for (const OpSummary& op : run.ops) {
    if (op.reach.half_errors.empty()) continue;
    bins.insert(op.reach.half_errors.begin(), op.reach.half_errors.end());
    worst.emplace(op.reach.worst_share, fmt::format("{} {:.3g}", op.op, op.reach.worst_share));
  }
  if (bins.empty()) return;
  std::string marks =
      fmt::format(R"(<path class="bound" d="M{} {}L{} {}"/>)", across(0), up(0), across(1), up(1));
  for (const auto& [tolerance, error] : bins) {
    marks += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="1.3"/>)",
                         error > tolerance ? "over" : "mark", across(share_of(tolerance)),
                         up(share_of(error)));
  }
  std::vector<std::string> names;
  for (auto one = worst.begin(); one != worst.end() && names.size() < 3; ++one)
    names.push_back(one->second);
  const Labeller power = [&](double share) {
    return fmt::format("{:.0e}", std::exp2((kLowest + share * (kHighest - kLowest)) / 2));
  };
  figures.push_back(
      figure("float16-error", marks, power, power, "bound",
             "The float16 error of each result's worst element against its bound; red is beyond "
             "it. Most error per bound: " +
                 join(names, ", ") + "."));
}

}  // namespace conform::html
