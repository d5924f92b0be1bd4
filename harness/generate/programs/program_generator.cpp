#include "harness/generate/programs/program_generator.h"

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/generate/programs/feeds.h"
#include "harness/generate/programs/usual_calls.h"

namespace conform {
namespace {

constexpr int kTriesAtACall = 8;

/// Of Core ATen, those whose results a program can rely on. Others leave the order of equal
/// elements, or of writes to one place, open.
std::vector<SchemaPtr> surroundings_in(const Catalog& catalog) {
  std::vector<SchemaPtr> schemas;
  for (const std::string& name : catalog.names_tagged("core")) {
    const SchemaPtr schema = catalog.at(name);
    const bool is_open = std::ranges::any_of(
        std::array{"scatter", "index_put", "sort", "topk", "as_strided", "resize", "_to_copy",
                   "::copy", "_indices", "max.dim", "min.dim"},
        [&](const char* word) { return name.find(word) != name.npos; });
    if (!is_open && !is_internal(*schema) && !schema->has_out() && has_defined_values(*schema) &&
        !schema->has_tag("dynamic_output_shape") && Families::standard().find(*schema) != nullptr &&
        !schema->results.empty() && schema->results[0].type.base == BaseType::Tensor)
      schemas.push_back(schema);
  }
  return schemas;
}

/// It leaves the calls around it little to get wrong.
bool is_degenerate(const Call& call, const Outcome& outcome) {
  if (!call.tensors().empty() || outcome.results.empty()) return has_empty_tensor(call);
  const auto* made = std::get_if<TensorResult>(&outcome.results[0]);
  return made != nullptr && !made->sizes.empty() && element_count(made->sizes) < 2;
}

Call with_defaults(Call call) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    call.arguments[i] = call.schema->arguments[i].default_value.value_or(call.arguments[i]);
  return call;
}

}  // namespace

ProgramGenerator::ProgramGenerator(SchemaPtr schema, const Catalog& catalog,
                                   const DrawOptions& options, ProgramOptions programs,
                                   Generator::AskReference ask)
    : schema_(std::move(schema)),
      catalog_(catalog),
      options_(options),
      programs_(std::move(programs)),
      ask_(std::move(ask)) {
  // Values at the edges are for single calls, whose bounds can judge them.
  options_.extreme_values = options_.all_dtypes = options_.devices = options_.huge_sizes = false;
  options_.for_compilers = options_.values;
  if (options.cases_per_signature > 0) options_.cases_per_signature = 1;
  std::erase_if(programs_.companions, [](const SchemaPtr& one) {
    return reason_never_called(*one) || inexpressible_argument(*one) || !has_defined_values(*one);
  });
  surroundings_ = surroundings_in(catalog);
}

void ProgramGenerator::start_from(const std::vector<Call>& calls) {
  for (const Call& call : calls) {
    if (call.schema->program && call.op() == schema_->name) parents_.push_back(call);
  }
  generator_of(schema_).start_from(calls);
}

Generator& ProgramGenerator::generator_of(const SchemaPtr& schema) {
  return generators_.try_emplace(schema->name, schema, catalog_, options_, ask_).first->second;
}

std::optional<Call> ProgramGenerator::valid_call(Choices& choices, const SchemaPtr& schema) {
  Generator& generator = generator_of(schema);
  for (int tried = 0; tried < kTriesAtACall; ++tried) {
    Drawn drawn = generator.next(choices);
    const Outcome outcome = ask_(drawn.call);
    generator.observe(drawn, outcome, /*subject_refused=*/false);
    const bool makes_sense =
        drawn.origin <= (is_internal(*schema) ? Origin::InStep : Origin::OneChange);
    if (outcome.returned() && makes_sense && largest_tensor(drawn.call) <= kLargestInput &&
        (!is_degenerate(drawn.call, outcome) || choices.chance(15))) {
      // Many a pass leaves all but the plainest calls alone.
      return options_.for_passes && choices.chance(40) ? with_defaults(std::move(drawn.call))
                                                       : std::move(drawn.call);
    }
    if (schema == schema_) last_refused_ = std::move(drawn);
  }
  return std::nullopt;
}

void ProgramGenerator::add_further_calls(Growth& growth, std::size_t until_room) {
  Draw& draw = growth.draw;
  // Passes look for chains and repeats of their operators. A compiler is too slow for many of
  // those.
  const int focus = options_.for_passes ? draw.pick({1, 10}) : 1;
  const int of_companions = programs_.companions.empty()                             ? 0
                            : programs_.companions.size() > 1 || options_.for_passes ? 30
                                                                                     : 6;
  for (int failures = 0;
       growth.room() > until_room && !growth.held.empty() && failures < kTriesAtACall;) {
    const Held x = growth.pick();
    const std::size_t kind =
        x.is_open ? 0 : draw.weighted({70, 14 * focus, 12, of_companions * focus});
    bool is_added = false;
    if (kind == 0) {
      is_added = add_usual_calls(growth, x);
    } else if (kind == 1) {
      is_added = add_echo(growth);
    } else if (kind == 2) {
      const SchemaPtr schema = draw.pick(surroundings_);
      is_added = add_fitted(growth,
                            draw_from_family(draw, *Families::standard().find(*schema), schema), x);
    } else if (const std::optional<Call> call = valid_call(draw, draw.pick(programs_.companions))) {
      is_added = add_fitted(growth, *call, x);
    }
    failures += is_added ? 0 : 1;
  }
}

std::optional<Call> ProgramGenerator::draw_in_its_usual_company(Choices& choices,
                                                                const TensorSpec& input) {
  constexpr int kTries = 12;
  for (int tried = 0; tried < kTries && hopes_left_-- > 0; ++tried) {
    Draw draw(choices, options_);
    Growth growth(draw, catalog_, ask_, programs_.most_calls);
    growth.add_input(input);
    for (int left = kTriesAtACall; left > 0 && growth.room() > 0; --left)
      add_usual_calls(growth, growth.pick());
    if (std::ranges::count(growth.program.calls, schema_->name, &Call::op) == 0) continue;
    hopes_left_ = INT64_MAX;
    if (auto program = accepted(growth)) return program;
  }
  return std::nullopt;
}

std::optional<Call> ProgramGenerator::draw_anew(Choices& choices) {
  const std::optional<Call> named = valid_call(choices, schema_);
  if (!named) return std::nullopt;
  const auto slots = named->tensors();
  // To draw and discard pays only where a program costs a compilation.
  if (options_.cases_per_signature > 0 && !slots.empty() && !schema_->is_custom() &&
      choices.chance(30)) {
    if (auto program = draw_in_its_usual_company(choices, *slots[0].spec)) return program;
  }
  if (auto program = draw_feeding(choices, *named)) return program;
  return draw_around(choices, *named);
}

std::optional<Call> ProgramGenerator::draw_feeding(Choices& choices, const Call& named) {
  // Passes look for chains of their own operators more than for what feeds one.
  for (const auto& [percent, add] :
       {std::pair(25, &add_with_overlapping_operands), std::pair(8, &add_with_a_size_as_number),
        std::pair(options_.for_passes ? 20 : 55, &add_with_operands_made)}) {
    if (!choices.chance(percent)) continue;
    Draw draw(choices, options_);
    Growth growth(draw, catalog_, ask_, programs_.most_calls);
    if (!add(growth, named)) continue;
    add_further_calls(growth, draw.below(growth.room() + 1));
    return accepted(growth);
  }
  return std::nullopt;
}

std::optional<Call> ProgramGenerator::draw_around(Choices& choices, const Call& named) {
  const auto slots = named.tensors();
  const auto most = static_cast<std::int64_t>(programs_.most_calls);
  for (int tried = 0; tried < kTriesAtACall; ++tried) {
    Draw draw(choices, options_);
    const std::int64_t calls = std::max(draw.between(2, most), most - draw.between(0, most));
    Growth growth(draw, catalog_, ask_, calls);
    // In the end it comes first, just as it was drawn.
    const std::int64_t before = slots.empty() || 2 * tried >= kTriesAtACall || draw.chance(25)
                                    ? 0
                                    : draw.between(1, calls - 1);
    if (before == 0 && !growth.add(named)) return std::nullopt;
    if (before > 0) {
      const TensorSpec& first = *slots[0].spec;
      if (!draw.chance(15) || !add_constructor(growth, first.dtype, first.sizes))
        growth.add_input(first);
      add_further_calls(growth, calls - before);
      // A write through a view is meant to be seen in its base.
      const bool has_written =
          !growth.program.calls.empty() && growth.program.calls.back().schema->is_in_place();
      if (!add_fitted(growth, named, has_written ? growth.pick() : Held(growth.held.back())))
        continue;
    }
    add_further_calls(growth, 0);
    if (auto program = accepted(growth)) return program;
  }
  return std::nullopt;
}

std::optional<Call> ProgramGenerator::most_varied(
    bool has_rivals, const std::function<std::optional<Call>()>& draw_one) {
  constexpr int kRivals = 4;
  std::vector<Drawn> rivals;
  for (int left = has_rivals ? kRivals : 1; left > 0; --left) {
    if (auto rival = draw_one()) rivals.push_back({*std::move(rival), Origin::InStep});
  }
  if (rivals.empty()) return std::nullopt;
  return variety_.choose(std::move(rivals)).call;
}

std::optional<Call> ProgramGenerator::draw_child(Choices& choices, const Call& parent,
                                                 Change change) {
  Draw draw(choices, options_);
  Growth growth(draw, catalog_, ask_, std::max(programs_.most_calls, count_of_calls(parent)));
  if (!add_changed(growth, parent, change)) return std::nullopt;
  if (change == Change::Ending)
    add_further_calls(growth, draw.below(std::max<std::size_t>(growth.room(), 1)));
  return accepted(growth);
}

std::optional<Call> ProgramGenerator::accepted(Growth& growth) {
  Call program = as_call(growth.finished(), schema_->name);
  if (program.op() != schema_->name || !ask_(program).returned()) return std::nullopt;
  return program;
}

Drawn ProgramGenerator::next(Choices& choices) {
  if (compiled_) {
    Draw draw(choices, options_);
    Call again = with_value_set(draw, ValueSet::Distinct, *std::exchange(compiled_, std::nullopt));
    if (ask_(again).returned()) return {std::move(again), Origin::InStep};
  }
  std::optional<Call> program;
  const bool compiles = options_.cases_per_signature > 0;
  const std::vector<Call>& parents =
      !acted_on_.empty() && choices.chance(80) ? acted_on_ : parents_;
  if (!parents.empty() && choices.chance(55)) {
    Call parent = choices.pick(parents);
    if (choices.chance(65)) {
      Draw draw(choices, options_);
      if (Call full = filled_out(draw, parent); ask_(full).returned()) parent = std::move(full);
    }
    const auto change = static_cast<Change>(choices.weighted({28, 12, 40, 20}));
    program = most_varied(compiles || options_.for_passes,
                          [&] { return draw_child(choices, parent, change); });
  }
  for (int tried = 0; !program && tried < 3; ++tried)
    program = most_varied(compiles, [&] { return draw_anew(choices); });
  if (!program) return last_refused_ ? *last_refused_ : generator_of(schema_).next(choices);
  if (compiles) compiled_ = program;
  // Laws such as x * 0 = 0 fail on it, and no order of steps can lose or make one.
  if (options_.for_passes && choices.chance(15)) {
    Draw draw(choices, options_);
    Call odd = with_value_set(draw, ValueSet::OneNan, *program);
    if (ask_(odd).returned()) program = std::move(odd);
  }
  return {*std::move(program), Origin::InStep};
}

void ProgramGenerator::observe(const Call& program, const Trail& trail, bool was_compared) {
  const auto keep_among = [&](std::vector<Call>& parents) {
    constexpr std::size_t kMostParents = 200;
    if (parents.size() == kMostParents) parents.erase(parents.begin());
    if (program.schema->program) parents.push_back(program);
  };
  const std::size_t before = branches_.size();
  branches_.insert(trail.branches.begin(), trail.branches.end());
  if (branches_.size() > before) keep_among(parents_);
  if (options_.for_passes && was_compared) keep_among(acted_on_);
}

}  // namespace conform
