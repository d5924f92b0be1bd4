#include "harness/shrink/programs.h"

#include <algorithm>

#include "harness/compare/values.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

using Run = std::function<Outcome(const Call&)>;

bool is_result_of(const std::string& name, std::size_t call) {
  const Named named = Named::parse(name).value();
  return !named.is_input && named.number == call;
}

/// What that result is at the time of its call.
std::optional<Value> value_of(Program program, const std::string& name, const Run& run) {
  program.calls.resize(Named::parse(name).value().number + 1);
  program.outputs = {name};
  const Outcome outcome = run(as_call(program, ""));
  if (outcome.results.empty()) return std::nullopt;
  if (const auto* number = std::get_if<NumberResult>(&outcome.results[0]); number && number->value)
    return *number->value;
  const auto* result = std::get_if<TensorResult>(&outcome.results[0]);
  if (result == nullptr || result->layout != "strided" ||
      category(result->dtype) == Category::Opaque)
    return std::nullopt;
  TensorSpec tensor{result->dtype, result->sizes, result->strides, result->offset};
  if (!result->elements || !can_be_listed(tensor)) return tensor;
  auto& values = tensor.data.emplace<TensorSpec::Values>();
  for (std::int64_t i = 0; i < tensor.numel(); ++i)
    values.push_back(nearest_element(tensor.dtype, element_at(*result, i)));
  return tensor;
}

/// Its operands are outputs in its place. `stand_in` gives what later calls get for each result.
std::optional<Program> without_call(
    Program program, std::size_t dropped,
    const std::function<std::optional<Value>(const std::string&)>& stand_in) {
  std::map<std::string, std::optional<Value>> stand_ins;
  for (Call& call : std::span(program.calls).subspan(dropped + 1)) {
    for (const std::string& name : uses_of(call)) {
      if (!is_result_of(name, dropped) || stand_ins.contains(name)) continue;
      std::optional<Value>& value = stand_ins[name] = stand_in(name);
      if (!value) return std::nullopt;
      if (!value->is<TensorSpec>()) continue;
      program.inputs.push_back(value->as<TensorSpec>());
      value = SameAs{Named{true, program.inputs.size() - 1}.text()};
    }
    for_each_use(call, [&](Value& use) {
      if (const auto found = stand_ins.find(use.as<SameAs>().argument); found != stand_ins.end())
        use = *found->second;
    });
  }
  const auto is_its_result = [&](const std::string& name) { return is_result_of(name, dropped); };
  if (std::erase_if(program.outputs, is_its_result) > 0) {
    for (const std::string& name : uses_of(program.calls[dropped])) {
      if (name[0] == 'r' && std::ranges::count(program.outputs, name) == 0)
        program.outputs.push_back(name);
    }
    // What was written to it may show in the last result as well.
    const std::size_t last = program.calls.size() - 1;
    if (program.outputs.empty() && dropped < last && !program.calls[last].schema->results.empty())
      program.outputs = {Named{false, last}.text()};
  }
  // With no argument that it writes, it is pruned.
  program.calls[dropped] = Call::with_defaults(std::make_shared<const Schema>());
  return program;
}

using Proposal = std::function<std::optional<Program>()>;

/// Made only when their turn comes, since some take a run.
std::vector<Proposal> simpler_programs(const Program& program, const Run& run) {
  std::vector<Proposal> proposals;
  const std::size_t outputs = program.outputs.size();
  for (std::size_t i = 0; i < outputs; ++i) {
    proposals.emplace_back([&, i, outputs] {
      return Program{
          program.inputs, program.calls,
          outputs > 1 ? std::vector{program.outputs[outputs - 1 - i]} : std::vector<std::string>{}};
    });
  }
  for (std::size_t i = program.calls.size(); i-- > 0 && program.calls.size() > 1;) {
    proposals.emplace_back([&, i] { return with_results_given(program, i, run); });
    const Value& operand =
        program.calls[i].arguments.empty() ? Value() : program.calls[i].arguments[0];
    if (!operand.is<SameAs>() || i + 1 == program.calls.size()) continue;
    proposals.emplace_back([&, i, operand] {
      return without_call(program, i, [&](const std::string& /*name*/) { return operand; });
    });
  }
  for (std::size_t i = 0; i < program.calls.size(); ++i) {
    const Call& call = program.calls[i];
    for (std::size_t j = 0; j < call.arguments.size(); ++j) {
      const std::optional<Value>& usual = call.schema->arguments[j].default_value;
      if (!usual || call.is_default(j)) continue;
      proposals.emplace_back([&, i, j] {
        Program plainer = program;
        plainer.calls[i].arguments[j] = *usual;
        return plainer;
      });
    }
  }
  return proposals;
}

}  // namespace

std::optional<Program> with_results_given(const Program& program, std::size_t call,
                                          const Run& run) {
  return without_call(program, call,
                      [&](const std::string& name) { return value_of(program, name, run); });
}

Call shrink_program(const Call& program, const std::function<bool(const Call&)>& still_fails,
                    const Run& run) {
  Call smallest = program;
  std::vector<Call> tried;
  for (bool has_moved = true; has_moved;) {
    const Program present = program_of(smallest);
    has_moved = std::ranges::any_of(simpler_programs(present, run), [&](const Proposal& propose) {
      std::optional<Program> simpler = propose();
      if (simpler) simpler->prune();
      if (!simpler || simpler->calls.empty()) return false;
      const Call call = as_call(*simpler, program.op());
      if (std::ranges::count(tried, call) > 0 || !still_fails(tried.emplace_back(call)))
        return false;
      smallest = call;
      return true;
    });
  }
  return smallest;
}

}  // namespace conform
