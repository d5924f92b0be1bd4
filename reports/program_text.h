#pragma once

#include "core/program.h"
#include "reports/layout.h"

namespace conform {

inline constexpr std::string_view kProgramFunction = "calls";

/// A constant as Python spells it.
std::string constant_source(const Value& value, BaseType type);

/// Its statements in Python, with what it returns. Operators have that prefix, as "torch.ops.".
Lines program_statements(const Program& program, const std::string& prefix);

/// Defines `kProgramFunction` as a function of the program's inputs alone.
std::string program_as_function(const Call& program);
/// Defines it with the schema's arguments, and with what the subjects read of an operator.
std::string program_as_operator(const Schema& schema);

}  // namespace conform
