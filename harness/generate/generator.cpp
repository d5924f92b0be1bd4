#include "harness/generate/generator.h"

#include <algorithm>

#include "core/argument.h"
#include "core/error.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/finish.h"
#include "harness/generate/mutate.h"
#include "harness/generate/outputs.h"
#include "harness/generate/positions.h"
#include "harness/generate/repair.h"
#include "harness/generate/scale.h"
#include "harness/generate/seeds.h"

namespace conform {
namespace {

constexpr std::size_t kMostKept = 200;
/// Mutations pile up, and would otherwise make tensors ever larger.
constexpr std::int64_t kLargestKept = 600;

bool is_past_cap(const Call& call) { return largest_tensor(call) > kLargestDrawn; }

/// Calls with one outline teach the search nothing new. Its ties say which sizes are equal.
std::uint64_t outline(const Call& call, bool with_ties) {
  const Dims sizes = distinct_sizes(call);
  std::string text;
  for_each_value(call, [&](const Parameter& parameter, const Value& value) {
    if (value.is<TensorSpec>()) {
      const auto& tensor = value.as<TensorSpec>();
      text += fmt::format("{}{}{}", name(tensor.dtype), tensor.rank(), tensor.numel() == 0);
      for (const std::int64_t size : with_ties ? tensor.sizes : Dims{})
        text += static_cast<char>('a' + (std::ranges::find(sizes, size) - sizes.begin()));
    } else if (value.is<std::string>()) {
      text += value.as<std::string>();
    } else if (value.is<Scalar>() && parameter.type.base <= BaseType::Bool) {
      const double number = value.as<Scalar>().to_double();
      text += number < 0 ? '-' : number == 0 ? '0' : number == 1 ? '1' : '+';
    }
    text += ',';
  });
  return stable_hash(text);
}

}  // namespace

Call draw_from_family(Draw& draw, const Family& family, const SchemaPtr& schema) {
  Call call = Call::with_defaults(schema);
  family(draw, call);
  const Hints no_hints;
  std::optional<Guesser> guesser;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = schema->arguments[i];
    Value& value = call.arguments[i];
    if (value.is<None>() && !parameter.type.optional) {
      if (!guesser) guesser.emplace(draw, no_hints, call);
      value = guesser->argument(parameter);
    }
    if (!value.is<TensorSpec>() && !call.is_default(i)) value = coerce(value, parameter.type);
  }
  return call;
}

Generator::Generator(SchemaPtr schema, const Catalog& catalog, DrawOptions options,
                     AskReference ask, ReadSource read_source)
    : schema_(std::move(schema)),
      options_(std::move(options)),
      ask_(std::move(ask)),
      read_source_(std::move(read_source)),
      largest_kept_(kLargestKept),
      novelty_(options_.for_compilers) {
  options_.is_custom = schema_->is_custom();
  const SchemaPtr sibling = functional_sibling(*schema_, catalog);
  drawn_schema_ = sibling ? sibling : schema_;
  family_ = Families::standard().find(*drawn_schema_);
  if (options_.without_seeds) return;
  seeds_ = bundled_seeds(drawn_schema_);
  if (sibling && seeds_.empty()) {
    for (const Call& seed : bundled_seeds(schema_)) seeds_.push_back(converted(seed, sibling));
  }
  std::erase_if(seeds_, is_past_cap);
}

void Generator::start_from(const std::vector<Call>& calls) {
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    if (call->schema->program || (call->op() != schema_->name && call->op() != drawn_schema_->name))
      continue;
    const Call small = scaled_down(on_device(*call, {}), kLargestKept, ask_);
    // A side may have been unable to take it as it was.
    if (is_past_cap(*call) && !is_past_cap(small) && call->op() == schema_->name &&
        std::ranges::count(given_, small) == 0)
      given_.push_back(small);
    // One that stays large would slow every case, so it is varied only if there is nothing else.
    if (largest_tensor(small) > (seeds_.empty() ? kMaxAllocated : kLargestDrawn)) continue;
    largest_given_ = std::max(largest_given_, largest_tensor(small));
    seeds_.push_back(converted(small, drawn_schema_));
  }
}

Drawn Generator::vary(Choices& choices, const Drawn& parent, const std::optional<Value>& constant) {
  const Call inputs = on_device(converted(parent.call, drawn_schema_), {});
  if (is_past_cap(inputs) && !options_.huge_sizes) return draw_anew(choices);
  Draw draw(choices, options_);
  Drawn drawn{inputs, Origin::OneChange};
  if (constant) {
    drawn.call = with_constant(draw, *constant, inputs);
  } else if (const std::size_t how = draw.weighted({45, 45, 10}); how == 0) {
    drawn = {mutate_in_step(draw, inputs), Origin::InStep};
  } else if (how == 1) {
    drawn.call = mutate_one_argument(draw, near_misses_.hints(), inputs);
  } else {
    drawn = {break_one_argument(draw, near_misses_.hints(), inputs), Origin::Broken};
  }
  drawn = usable_or(inputs, std::move(drawn));
  drawn.origin = std::max(drawn.origin, parent.origin);
  return finish(draw, std::move(drawn));
}

Drawn Generator::usable_or(const Call& parent, Drawn drawn) const {
  const bool is_usable =
      repeats_are_sound(drawn.call) &&
      largest_tensor(drawn.call) <= std::max(kLargestDrawn, largest_tensor(parent));
  if (!is_usable) return {parent, drawn.origin};
  if (drawn.origin == Origin::InStep && !keeps_ties(parent, drawn.call))
    drawn.origin = Origin::OneChange;
  return drawn;
}

void Generator::lead_with(const std::vector<Call>& calls) {
  given_.insert(given_.begin(), calls.rbegin(), calls.rend());
}

Drawn Generator::next(Choices& choices) {
  if (!given_.empty()) {
    Drawn drawn{std::move(given_.back()), Origin::Given};
    given_.pop_back();
    return drawn;
  }
  if (options_.is_custom && !std::exchange(has_scouted_, true)) scout(choices);
  if (options_.cases_per_signature == 0 && !options_.for_compilers) return draw_anew(choices);
  const bool stays = stay_ && stay_->cases < options_.cases_per_signature;
  if (options_.for_compilers) return stays ? draw_next_values(choices) : draw_aimed(choices);
  return stays ? draw_same_signature(choices) : draw_new_signature(choices);
}

Drawn Generator::draw_anew(Choices& choices) {
  Draw draw(choices, options_);
  return finish(draw, draw_unfinished(choices, draw));
}

Drawn Generator::draw_unfinished(Choices& choices, Draw& draw) {
  while (true) {
    const bool searches = is_lost() && (valid_.empty() || !draw.chance(25));
    Drawn drawn = searches ? search(draw) : draw_varied(choices, draw, pick_origin(draw));
    if (largest_tensor(drawn.call) <= std::max(kLargestDrawn, largest_given_)) return drawn;
  }
}

Drawn Generator::draw_varied(Choices& choices, Draw& draw, Origin origin) {
  constexpr int kRivals = 5;
  Drawn first = draw_inputs(draw, origin);
  if (!options_.chooses || origin == Origin::Broken) return first;
  std::vector<Drawn> rivals;
  rivals.push_back(std::move(first));
  for (int left = draw.chance(60) ? kRivals : 0; left > 0; --left) {
    Draw with_its_own_moods(choices, options_);
    rivals.push_back(draw_inputs(with_its_own_moods, origin));
  }
  return variety_.choose(std::move(rivals));
}

Origin Generator::pick_origin(Draw& draw) const {
  const bool has_valid = !valid_.empty() || !seeds_.empty();
  const int if_valid = has_valid ? 1 : 0;
  if (family_ != nullptr) {
    return static_cast<Origin>(
        draw.weighted({0, 71, 9 * if_valid, 2, 5 * if_valid, 13 * if_valid}));
  }
  // Fresh draws explore best, so they get the more turns the more often they are valid.
  const auto guessed = static_cast<int>(4 + 80 * (valid_guesses_ + 1) / (guesses_ + 3));
  return static_cast<Origin>(draw.weighted({0, 0, 50, guessed, 28, 11}));
}

const Call& Generator::some_valid_call(Draw& draw) const {
  const bool from_seeds = valid_.empty() || (!seeds_.empty() && !draw.chance(60));
  const std::vector<Call>& calls = from_seeds ? seeds_ : valid_;
  return calls[draw.below(calls.size())];
}

Drawn Generator::draw_inputs(Draw& draw, Origin origin) {
  const Hints& hints = near_misses_.hints();
  if (origin == Origin::Family) {
    try {
      return {draw_from_family(draw, *family_, drawn_schema_), origin};
    } catch (const InputError&) {
      family_ = nullptr;  // another PyTorch names the arguments otherwise: search instead
    }
  }
  if (origin == Origin::Family || origin == Origin::Guessed)
    return {Guesser(draw, hints).call(drawn_schema_), Origin::Guessed};

  const Call& parent = some_valid_call(draw);
  Call call = parent;
  if (origin == Origin::Broken) {
    call = break_one_argument(draw, hints, std::move(call));
  } else if (origin == Origin::OneChange && !in_source_.integers.empty() && draw.chance(20)) {
    call = with_constant(draw, draw.pick(in_source_.integers), std::move(call));
  } else if (origin == Origin::OneChange && !in_source_.options.empty() && draw.chance(20)) {
    call = with_constant(draw, draw.pick(in_source_.options), std::move(call));
  } else if (origin == Origin::OneChange && family_ == nullptr && draw.chance(30)) {
    call = with_tie_loosened(draw, std::move(call));
  } else {
    if (origin == Origin::OneChange) call = mutate_one_argument(draw, hints, std::move(call));
    for (int percent = origin == Origin::InStep ? 100 : 35; draw.chance(percent); percent /= 2) {
      call = mutate_in_step(draw, std::move(call));
    }
  }
  if (options_.is_custom && origin != Origin::Broken && largest_tensor(call) <= kLargestDrawn)
    call = with_positions_in_step(draw, parent, std::move(call));
  return usable_or(parent, {std::move(call), origin});
}

Drawn Generator::finish(Draw& draw, Drawn drawn) {
  drawn.inputs = with_allowed_dtypes(draw, std::move(drawn.call));
  drawn.call = with_finishing_touches(draw, *drawn.inputs);
  return drawn;
}

Call Generator::with_finishing_touches(Draw& draw, Call call) {
  if (drawn_schema_ != schema_) {
    const Outcome expected = ask_(call);
    call = converted(call, schema_);
    draw_outputs(draw, call, expected);
  }
  call = with_writable_layouts(draw, std::move(call));
  if (draw.chance(5)) {
    Call repeated = with_repeated_tensor(draw, call);
    if (repeats_are_sound(repeated)) call = std::move(repeated);
  }
  if (options_.values && draw.chance(10)) call = with_scalar_as_element(draw, std::move(call));
  if (options_.huge_sizes && draw.chance(20)) call = with_huge_size(draw, call);
  const int percent_moved = schema_->find("device") ? 30 : 8;
  if (options_.devices && draw.chance(percent_moved)) return with_devices(draw, call);
  return call;
}

void Generator::observe(const Drawn& drawn, const Outcome& reference, bool subject_refused) {
  if (stay_) stay_->is_refused |= subject_refused;
  if (!drawn.inputs || is_past_cap(*drawn.inputs)) return;
  if (drawn.origin == Origin::Guessed) {
    ++guesses_;
    valid_guesses_ += reference.returned() ? 1 : 0;
  }
  if (reference.returned()) {
    const bool is_all_there_is = is_lost() || (valid_.empty() && seeds_.empty());
    // An internal operator accepts much that makes no sense, so its word alone is not enough.
    const bool has_better_source = family_ != nullptr || !seeds_.empty();
    const Origin least_trusted =
        is_internal(*schema_) && has_better_source ? Origin::InStep : Origin::OneChange;
    if (is_all_there_is || (!subject_refused && drawn.origin <= least_trusted)) {
      keep_valid(*drawn.inputs);
    }
  } else if (reference.refused()) {
    if (is_lost()) {
      near_misses_.add(*drawn.inputs, demand_of(reference), drawn.near_miss);
    } else if (family_ == nullptr) {
      near_misses_.add_hints(demand_of(reference), *drawn_schema_);
    }
  }
}

void Generator::learn(const Drawn& drawn, const Outcome& reference, bool subject_refused) {
  observe({drawn.call, drawn.origin, on_device(converted(drawn.call, drawn_schema_), {})},
          reference, subject_refused);
}

void Generator::keep_valid(const Call& call) {
  // Kernels return early on empty tensors, so such a call proves little and breeds only its like.
  if (has_empty_tensor(call)) {
    if (valid_.empty() && seeds_.empty()) valid_.push_back(call);
    return;
  }
  if (is_lost()) {
    // It may take no smaller call than the first.
    largest_kept_ = std::clamp(4 * largest_tensor(call), kLargestKept, kLargestDrawn);
    valid_.clear();
    has_full_call_ = true;
  } else if (largest_tensor(call) > largest_kept_) {
    return;
  }
  // A family makes its own variety, so a sample of its calls is enough to break and change.
  constexpr std::int64_t kKeptOneIn = 8;
  if (family_ != nullptr && valid_.size() == kMostKept && ++passed_over_ % kKeptOneIn != 0) return;
  const std::uint64_t shape = outline(call, family_ == nullptr);
  if (valid_.size() == kMostKept) {
    valid_[shape % kMostKept] = call;
  } else if (seen_.insert(shape).second) {
    valid_.push_back(call);
  }
}

}  // namespace conform
