#include "reports/outcome_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/text.h"
#include "reports/call_text.h"

namespace conform {
namespace {

constexpr std::size_t kMostResultsShown = 4;
constexpr std::size_t kMostMessageBytes = 600;

std::string status_text(const Outcome& outcome) {
  std::string message = outcome.message.substr(0, kMostMessageBytes);
  if (message.size() < outcome.message.size()) message += "...";
  switch (outcome.status) {
    case Status::Returned:
      return "returns";
    case Status::Rejected:
    case Status::Unimplemented:
      return "raises: " + message;
    case Status::Missing:
      return "has no kernel: " + message;
    case Status::Crashed:
      return message;
    default:
      return message.empty() ? "gives no verdict" : "gives no verdict: " + message;
  }
}

std::string sizes_text(const TensorResult& tensor) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : tensor.sizes) sizes.push_back(std::to_string(size));
  for (const OpenSize& open : tensor.open_sizes) {
    const bool bounded = open.max < std::numeric_limits<std::int64_t>::max() - 1;
    sizes.at(open.dim) = fmt::format("{}..{}", open.min, bounded ? std::to_string(open.max) : "");
  }
  return "[" + join(sizes, ", ") + "]";
}

std::string brief_text(const std::optional<Result>& result) {
  if (!result) return "";
  if (const auto* tensor = std::get_if<TensorResult>(&*result)) {
    return std::string(name(tensor->dtype)) + sizes_text(*tensor);
  }
  if (const auto* number = std::get_if<NumberResult>(&*result)) {
    return number->value ? number_text(*number->value) : "a number that depends on data";
  }
  return std::holds_alternative<None>(*result) ? "None" : std::get<std::string>(*result);
}

const TensorResult* as_tensor(const std::optional<Result>& result) {
  return result ? std::get_if<TensorResult>(&*result) : nullptr;
}

class TableBuilder {
 public:
  explicit TableBuilder(const Evidence& evidence)
      : evidence_(evidence), kind_(evidence.mismatch.kind), place_(evidence.mismatch.place) {}

  std::vector<OutcomeRow> build() && {
    if (!evidence_.subject.returned() || !evidence_.reference.returned()) {
      add_for_both("outcome", status_text, true);
    }
    add_results();
    if (!place_.result && !place_.argument.empty()) add_place(place_, place_.argument + " after");
    if (kind_ == Kind::Mutation && place_.culprit) {
      const auto written = [](const Outcome& outcome) {
        return outcome.written.empty() ? "nothing" : join(outcome.written, ", ");
      };
      add_for_both("writes", written, true);
    }
    if (kind_ == Kind::Symbolic || kind_ == Kind::Specializes) {
      add({"expressions", evidence_.subject.expressions, evidence_.reference.expressions});
    }
    if (kind_ == Kind::Specializes) add({"pins", join(evidence_.subject.pinned, ", "), "", true});
    return std::move(rows_);
  }

 private:
  void add(OutcomeRow row) {
    if (!row.subject.empty() || !row.reference.empty()) rows_.push_back(std::move(row));
  }

  template <typename Text>
  void add_for_both(std::string label, const Text& text, bool marked) {
    add({std::move(label), text(evidence_.subject), text(evidence_.reference), marked});
  }

  /// A wrong expression, and a change to an argument, can show in any aspect of a tensor.
  bool is_about(Kind kind) const {
    return kind_ == kind || kind_ == Kind::Symbolic || (kind_ == Kind::Mutation && !place_.culprit);
  }

  void add_results() {
    const std::size_t ours = evidence_.subject.results.size();
    const std::size_t theirs = evidence_.reference.results.size();
    if (ours != theirs && evidence_.subject.returned() && evidence_.reference.returned()) {
      add({"results", std::to_string(ours), std::to_string(theirs), is_about(Kind::Size)});
    }
    const std::size_t count = std::max(ours, theirs);
    for (std::size_t i = 0; i < count; ++i) {
      const Place place{.result = i};
      std::string label = count == 1 ? "result" : fmt::format("result {}", i);
      if (const std::string of = evidence_.reference.gradient_at(i); !of.empty())
        label = of + ".grad";
      if (place_.result == i) {
        add_place(place, label);
      } else if (i < kMostResultsShown) {
        add_for_both(
            label, [&](const Outcome& o) { return brief_text(result_at(o, place)); }, false);
      }
    }
  }

  void add_place(const Place& place, const std::string& label) {
    const std::optional<Result> ours = result_at(evidence_.subject, place);
    const std::optional<Result> theirs = result_at(evidence_.reference, place);
    const bool in_brief = is_about(Kind::Size) || is_about(Kind::DType) ||
                          (kind_ == Kind::Value && as_tensor(ours) == nullptr);
    add({label, brief_text(ours), brief_text(theirs),
         in_brief && brief_text(ours) != brief_text(theirs)});
    add_details(as_tensor(ours), as_tensor(theirs));
  }

  void add_details(const TensorResult* ours, const TensorResult* theirs) {
    const auto add_detail = [&](std::string_view label, Kind kind, bool always, const auto& text) {
      OutcomeRow row{fmt::format("  {}", label), ours ? text(*ours) : "",
                     theirs ? text(*theirs) : ""};
      const bool differs = ours && theirs && row.subject != row.reference;
      row.marked = is_about(kind) && (differs || (kind == Kind::Alias && place_.culprit));
      if (always || row.marked) add(std::move(row));
    };
    using Tensor = const TensorResult&;
    add_detail("strides", Kind::Stride, !evidence_.moved,
               [](Tensor t) { return t.layout == "strided" ? to_string(t.strides) : t.layout; });
    add_detail("offset", Kind::Stride, false, [](Tensor t) {
      return t.has_open_offset ? "depends on data" : std::to_string(t.offset);
    });
    add_detail("flags", Kind::DType, false,
               [](Tensor t) { return t.flags.empty() ? "none" : join(t.flags, ", "); });
    add_detail("device", Kind::Device, kind_ == Kind::Device,
               [](Tensor t) { return name(t.device); });
    add_detail("storage", Kind::Alias, kind_ == Kind::Alias,
               [](Tensor t) { return t.shares.empty() ? "its own" : "that of " + t.shares; });
    if (!place_.element || theirs == nullptr) return;
    const Dims index = index_of_element(theirs->sizes, *place_.element);
    const auto element = [&](const TensorResult* tensor) -> std::string {
      const auto value = tensor ? element_of(*tensor, *place_.element) : std::nullopt;
      return value ? number_text(*value) : "";
    };
    add({index.empty() ? "  value" : "  at " + to_string(index), element(ours), element(theirs),
         true});
    if (place_.truth) add({"  truth", "", number_text(*place_.truth)});
    add({"  tolerance", "", fmt::format("{:.3g}", place_.tolerance)});
  }

  const Evidence& evidence_;
  Kind kind_;
  const Place& place_;
  std::vector<OutcomeRow> rows_;
};

}  // namespace

std::vector<OutcomeRow> outcome_table(const Evidence& evidence) {
  return TableBuilder(evidence).build();
}

std::string subject_label(const Finding& finding) {
  const std::string& mode = finding.evidence.mode.name;
  return mode.empty() ? finding.pair.subject : fmt::format("{} ({})", finding.pair.subject, mode);
}

const Outcome& outcome_of(const Evidence& evidence, Side side) {
  return side == Side::Subject ? evidence.subject : evidence.reference;
}

std::optional<Result> result_at(const Outcome& outcome, const Place& place) {
  if (place.result) {
    if (*place.result < outcome.results.size()) return outcome.results[*place.result];
    return std::nullopt;
  }
  for (const ArgumentAfter& argument : outcome.arguments_after) {
    if (argument.name == place.argument) return argument.tensor;
  }
  return std::nullopt;
}

std::optional<Scalar> element_of(const TensorResult& tensor, std::int64_t element) {
  if (!tensor.elements) return std::nullopt;
  const Elements& elements = *tensor.elements;
  if (element < std::ssize(elements.integers)) {
    const std::int64_t integer = elements.integers[element];
    return tensor.dtype == DType::Bool ? Scalar(integer != 0) : Scalar(integer);
  }
  const std::int64_t parts = is_complex(tensor.dtype) ? 2 : 1;
  if (parts * (element + 1) > std::ssize(elements.reals)) return std::nullopt;
  if (parts == 1) return elements.reals[element];
  return std::complex(elements.reals[2 * element], elements.reals[2 * element + 1]);
}

Dims index_of_element(const Dims& sizes, std::int64_t element) {
  Dims index(sizes.size());
  if (element_count(sizes) == 0) return index;
  for (std::size_t dim = sizes.size(); dim-- > 0;) {
    index[dim] = element % sizes[dim];
    element /= sizes[dim];
  }
  return index;
}

}  // namespace conform
