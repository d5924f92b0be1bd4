#include "harness/triage/ordinary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/compare/values.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/triage/garbage.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

constexpr std::int64_t kHighestUsualRank = 5;
constexpr double kLargestUsualNumber = 1e6;

/// Those of the traits that programs seldom pass, and those below, by how seldom.
const std::map<std::string, int, std::less<>> kOddness{
    {"size-1", 1},       {"0-d", 1},       {"expanded", 1},      {"mixed-categories", 1},
    {"strided-out", 1},  {"extreme", 1},   {"dtype:complex", 2}, {"non-finite", 2},
    {"same-tensor", 2},  {"high-rank", 2}, {"overlapping", 2},   {"empty-list", 2},
    {"last-digits", 3},  {"empty", 3},     {"dtype:rare", 3},    {"huge", 3},
    {"earlier-call", 3}, {"luck", 3},      {"garbage", 100}};

bool is_extreme(const Scalar& number) {
  const double size = std::abs(number.to_double());
  return std::isfinite(size) && (size > kLargestUsualNumber || (size > 0 && size < 1e-30));
}

bool overlaps(const TensorSpec& tensor) {
  return !is_expanded(tensor) && tensor.storage_size() - tensor.offset < tensor.numel();
}

/// An `out` tensor that the call is to resize has no part in any of this.
auto inputs_of(auto& call) {
  auto slots = call.tensors();
  std::erase_if(slots, [](const auto& slot) {
    return slot.parameter->is_out() && slot.spec->sizes == Dims{0};
  });
  return slots;
}

Traits odd_traits(const Call& call) {
  Traits traits = traits_of(call);
  std::set<Category> categories;
  bool has_only_numbers = true;
  for (const auto& [name, parameter, tensor] : inputs_of(call)) {
    if (std::ranges::count(tensor->sizes, 1) > 0) traits.insert("size-1");
    if (tensor->rank() > kHighestUsualRank) traits.insert("high-rank");
    if (overlaps(*tensor)) traits.insert("overlapping");
    if (has_stated_value(*tensor, is_extreme)) traits.insert("extreme");
    if (is_operand(*parameter, *tensor)) categories.insert(category(tensor->dtype));
    has_only_numbers &= tensor->rank() == 0;
  }
  // A loss's gradient, or a scale, is 0-d beside tensors that are not.
  if (!has_only_numbers && call.tensors()[0].spec->rank() > 0) traits.erase("0-d");
  // A backward operator is told the dtype of the forward pass, and checks none.
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (is_internal(*call.schema) && parameter.type.base == BaseType::DType && !value.is<None>())
      categories.insert(category(parse_dtype(value.as<std::string>())));
  });
  if (categories.size() > 1) traits.insert("mixed-categories");
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.arguments[i] == Value::List{} && !call.is_default(i)) traits.insert("empty-list");
    for_each_item(call.arguments[i], [&](const Value& item) {
      if (item.is<Scalar>() && is_extreme(item.as<Scalar>())) traits.insert("extreme");
    });
  }
  if (!absurd_argument(call).empty()) traits.insert("garbage");
  return traits;
}

Oddities weighed(const Traits& traits) {
  Oddities oddities;
  for (const std::string& trait : traits) {
    const auto found = kOddness.find(trait);
    if (found == kOddness.end()) continue;
    oddities.names.push_back(trait);
    oddities.weight += found->second;
  }
  return oddities;
}

/// Each step lowers this. Equal values would hide from a proof which element went where.
auto distance_to_ordinary(const Call& call) {
  std::int64_t small_sizes = 0;
  std::int64_t listed = 0;
  for (const auto& slot : inputs_of(call)) {
    for (const std::int64_t size : slot.spec->sizes)
      small_sizes += std::max<std::int64_t>(2 - size, 0);
    listed += std::holds_alternative<TensorSpec::Seed>(slot.spec->data) ? 0 : 1;
  }
  return std::tuple(weighed(odd_traits(call)).weight, small_sizes, listed);
}

using TensorEdit = std::function<void(const Parameter&, TensorSpec&)>;

void at_least_two(const Parameter& /*parameter*/, TensorSpec& tensor) {
  Dims sizes = tensor.sizes;
  for (std::int64_t& size : sizes) size = std::max<std::int64_t>(size, 2);
  tensor = with_sizes(tensor, sizes);
}

void as_vector(const Parameter& /*parameter*/, TensorSpec& tensor) {
  if (tensor.rank() == 0) tensor = with_new_dim(tensor, 0, 2);
}

void with_own_elements(const Parameter& /*parameter*/, TensorSpec& tensor) {
  if (is_expanded(tensor) || overlaps(tensor)) tensor = with_plain_layout(tensor);
}

void with_varied_values(const Parameter& parameter, TensorSpec& tensor) {
  if (is_operand(parameter, tensor)) tensor.data = TensorSpec::Seed{};
}

void add_steps_in_size(const Call& call, std::vector<Call>& steps) {
  const auto add = [&](Call step) {
    const auto before = call.tensors();
    const auto after = step.tensors();
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (before[i].parameter->is_out() && before[i].spec->sizes == Dims{0})
        *after[i].spec = *before[i].spec;
    }
    steps.push_back(std::move(step));
  };
  for (const Follow follow : {Follow::Extents, Follow::Nothing}) {
    add(with_mapped_sizes(
        call, [](std::int64_t size) { return size == 0 || size == 1 ? 2 : size; }, follow));
    add(with_size_replaced(call, 1, 2, follow));
  }
  for (std::int64_t dim = 0; dim < highest_rank(call); ++dim) {
    for (const std::int64_t size : {0, 1}) {
      for (const std::int64_t position : {dim, -1 - dim})
        add(with_axis_narrowed(call, {position}, size, 0, 2));
    }
  }
}

std::vector<Call> steps_towards_ordinary(const Call& call) {
  std::vector<Call> steps;
  add_steps_in_size(call, steps);
  const std::size_t count = inputs_of(call).size();
  for (const TensorEdit edit : {as_vector, with_own_elements, with_varied_values, at_least_two}) {
    for (const auto& slot : inputs_of(steps.emplace_back(call))) edit(*slot.parameter, *slot.spec);
    // Where nothing checks a call, tensors that no longer suit each other would go unnoticed.
    for (std::size_t i = 0; i < count && !is_internal(*call.schema); ++i) {
      const auto slot = inputs_of(steps.emplace_back(call))[i];
      edit(*slot.parameter, *slot.spec);
    }
  }
  return steps;
}

}  // namespace

Oddities oddities_of(const Evidence& evidence) {
  Traits traits = odd_traits(evidence.call);
  if (!evidence.earlier.empty()) traits.insert("earlier-call");
  if (differs_in_last_digits(evidence)) traits.insert("last-digits");
  if (evidence.intermittent) traits.insert("luck");
  if (!garbage_reason(evidence, /*only_when_tampered=*/false).empty()) traits.insert("garbage");
  return weighed(traits);
}

Evidence grown(Evidence minimal, const Show& show, int most_tries) {
  Evidence best = std::move(minimal);
  std::vector<Call> tried;
  for (bool has_moved = largest_tensor(best.call) <= kLargestDrawn; has_moved;) {
    has_moved = false;
    const auto distance = distance_to_ordinary(best.call);
    for (const Call& step : steps_towards_ordinary(best.call)) {
      if (std::ssize(tried) >= most_tries) return best;
      if (distance_to_ordinary(step) >= distance || largest_tensor(step) > kLargestDrawn ||
          std::ranges::count(tried, step) > 0)
        continue;
      std::optional<Evidence> shown = show(tried.emplace_back(step));
      has_moved = shown && oddities_of(*shown).weight <= oddities_of(best).weight;
      if (!has_moved) continue;
      best = *std::move(shown);
      break;
    }
  }
  return best;
}

}  // namespace conform
