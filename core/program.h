#pragma once

#include "core/case_file.h"
#include "core/catalog.h"
#include "core/json.h"

namespace conform {

inline constexpr std::size_t kMostCalls = 64;
inline constexpr std::size_t kMostProgramInputs = 256;

/// Calls whose tensors are all SameAs: of an input, as "x0", or of what an earlier call returns, as
/// "r2", or "r2[1]" if that is several things.
///
/// Everywhere else a program is a Call like any other, of a schema that holds it: its inputs and
/// its constants are the arguments, so what shrinks, resizes or compares a call does so for it too.
struct Program {
  std::vector<TensorSpec> inputs;
  std::vector<Call> calls;
  std::vector<std::string> outputs;

  /// Tensors among its arguments become inputs.
  void add(Call call);
  /// The input or result whose storage that one may share, as the schemas tell.
  std::string storage_of(const std::string& name) const;
  /// The results that no call uses.
  std::vector<std::string> loose_ends() const;
  /// Drops the calls and inputs that nothing depends on.
  void prune();
};

/// What a name such as "r2[1]" stands for.
struct Named {
  bool is_input = false;
  std::size_t number = 0;
  std::optional<std::size_t> item;

  static std::optional<Named> parse(std::string_view name);
  std::string text() const;
};

/// Calls `visit` on each argument or item that is a SameAs.
void for_each_use(Call& call, const std::function<void(Value&)>& visit);
std::vector<std::string> uses_of(const Call& call);
bool returns_several(const Schema& schema);

/// It goes by the name `op` if it has such a call, and else by that of its last.
Call as_call(const Program& program, const std::string& op);
/// Of any call.
Program program_of(const Call& call);
/// The only call of a program, with its inputs in their places.
Call only_call(const Program& program);
std::size_t count_of_calls(const Call& call);

/// A call or a program, checked against the catalog. Throws an InputError that names the place.
Call bind_case(const CaseFile& file, const Catalog& catalog);

/// For `schema_to_json`, and back.
Json body_to_json(const Schema& schema);
void add_body(const Json& json, Schema& schema);

}  // namespace conform
