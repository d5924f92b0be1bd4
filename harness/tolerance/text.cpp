#include "core/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/tolerance/growth.h"
#include "harness/tolerance/report.h"
#include "reports/call_text.h"

namespace conform {
namespace {

constexpr std::size_t kIndent = 2;
constexpr std::size_t kLabelWidth = 14;

std::string paragraph(std::string_view label, std::string_view text) {
  return block(labelled(padded(label, kLabelWidth), text, kLineWidth - kIndent), kIndent);
}

/// Never broken, so that it can be pasted.
std::string one_line(std::string_view label, const std::string& text) {
  return block({padded(label, kLabelWidth) + text}, kIndent);
}

std::string ulps(double error) {
  return error < 1000 ? fmt::format("{:.3f}", error) : fmt::format("{:.3g}", error);
}

std::string arguments(Tolerance tolerance) {
  return fmt::format("rtol={}, atol={}", tolerance.rtol, tolerance.atol);
}

std::string inputs(const Measurement& measurement) {
  std::vector<std::string> parts;
  if (measurement.swept)
    parts.push_back(fmt::format("all 65,536 {} values", name(measurement.dtype)));
  parts.push_back(counted(measurement.drawn_calls, "drawn call") +
                  ", with elements mostly from -4 to 4");
  if (measurement.grown_calls > 0) {
    parts.push_back(fmt::format("{} with a reduction of up to {} terms",
                                counted(measurement.grown_calls, "call"),
                                with_commas(std::ranges::max(kReductionLengths))));
  }
  return join(parts, "; ");
}

std::string left_out(const Measurement& measurement) {
  const Unmeasured& counts = measurement.errors.unmeasured();
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", counted(count, noun), what));
  };
  add(counts.non_finite, "element", "NaN or infinite");
  add(counts.overflowing, "element", "beyond the dtype's range");
  add(counts.unbounded, "element", "with no finite error bound");
  add(counts.other_dtype, "element", "of other dtypes");
  add(measurement.unanswered_calls, "call",
      fmt::format("that {} did not answer ({})", measurement.subject, measurement.why_unanswered));
  return parts.empty() ? "nothing" : join(parts, "; ");
}

std::string growth(const Measurement& measurement) {
  if (measurement.by_length.empty()) {
    return paragraph("growth", "no size was found along which errors pile up");
  }
  std::vector<Lines> rows{{"length", "elements", "typical ulp", "worst ulp", "needs"}};
  for (const auto& [length, errors] : measurement.by_length) {
    rows.push_back({with_commas(length), with_commas(errors.measured()), ulps(errors.quantile(0.5)),
                    ulps(errors.quantile(1)), arguments(errors.closeness().smallest())});
  }
  std::string text;
  for (const std::string& line : in_columns(rows))
    text += one_line(text.empty() ? "growth" : "", line);
  return text;
}

std::string worst_input(const WorstInput& worst, const std::string& replay) {
  return paragraph("worst input", call_text(worst.call)) +
         paragraph("", fmt::format("element {} of result {} is {}, and the true value {}",
                                   worst.error.element, worst.error.result, worst.error.actual,
                                   worst.error.exact)) +
         one_line("", replay);
}

std::string advice(const Measurement& measurement) {
  const Closeness& closeness = measurement.errors.closeness();
  const Unmeasured& counts = measurement.errors.unmeasured();
  const Tolerance usual = default_tolerance(measurement.dtype);
  std::string text =
      one_line("for a test", fmt::format("torch.testing.assert_close(actual, expected, {}{})",
                                         arguments(closeness.smallest()),
                                         counts.non_finite > 0 ? ", equal_nan=True" : "")) +
      paragraph("default", fmt::format("PyTorch's {} would have {}", arguments(usual),
                                       closeness.passes(usual) ? "passed" : "FAILED"));
  const double one_ulp = ulp_at(1, measurement.dtype);
  if (closeness.smallest().rtol < 0.9 * one_ulp) {
    text += paragraph(
        "margin",
        fmt::format("on other inputs a result may round the other way, which takes rtol={:.2g}",
                    one_ulp));
  }
  if (counts.never_close == 0) return text;
  return text +
         paragraph("warning", fmt::format("no tolerance passes {} of those left out: one side is "
                                          "NaN or infinite, and the other is not the same",
                                          with_commas(counts.never_close)));
}

}  // namespace

std::string measurement_text(const Measurement& measurement, const std::string& replay) {
  const Errors& errors = measurement.errors;
  const std::string head =
      fmt::format("{} in {}: {} vs oracle\n", measurement.op, name(measurement.dtype),
                  measurement.subject) +
      paragraph("measured", fmt::format("{}, from {}", counted(errors.measured(), "element"),
                                        inputs(measurement))) +
      paragraph("left out", left_out(measurement));
  if (!measurement.worst) return head + "\n";
  return head +
         paragraph("error", fmt::format("worst {} ulp, typical (median) {} ulp, 99% within {} ulp",
                                        ulps(errors.quantile(1)), ulps(errors.quantile(0.5)),
                                        ulps(errors.quantile(0.99)))) +
         growth(measurement) + worst_input(*measurement.worst, replay) + advice(measurement) + "\n";
}

}  // namespace conform
