#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace conform {

enum class BaseType {
  Tensor,
  Int,
  SymInt,
  Float,
  Complex,
  Bool,
  Scalar,
  String,
  DType,
  Device,
  Layout,
  MemoryFormat,
  Other,  ///< Generator, Storage and the like: a case can only pass None for it
};

struct Type {
  BaseType base = BaseType::Other;
  bool optional = false;
  bool list = false;
  bool optional_elements = false;  ///< `Tensor?[]`
  int length = 0;                  ///< the 2 of `int[2]`
  std::string text;                ///< as the schema spells it

  bool is_integer() const { return base == BaseType::Int || base == BaseType::SymInt; }
};

/// An argument or a result.
struct Parameter {
  std::string name;
  Type type;
  std::optional<Value> default_value;
  bool keyword_only = false;
  std::string alias_set;           ///< the `a` of `Tensor(a!)`; empty without an annotation
  bool written = false;            ///< the `!`
  std::vector<std::string> words;  ///< of its name

  bool is_out() const { return written && keyword_only; }
};

struct Program;

struct Schema {
  std::string base_name;  ///< "aten::rsub"
  std::string name;       ///< "aten::rsub.Tensor", "aten::round.default"
  std::string text;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
  /// PyTorch's tags ("core", "pointwise", …), and "composite" for a CompositeImplicit kernel.
  std::set<std::string, std::less<>> tags;
  std::string defect;  ///< why its text could not be read, in which case it has no arguments
  /// If it is that of a program (program.h), whose name is then that of one of its calls.
  std::shared_ptr<const Program> program;
  std::uint64_t program_digest = 0;

  bool is_custom() const { return !name.starts_with("aten::"); }
  std::optional<std::size_t> find(std::string_view argument) const;
  bool has_tag(std::string_view tag) const { return tags.contains(tag); }
  bool has_out() const;
  /// It writes its first argument, as `add_` does.
  bool is_in_place() const;
  /// The base name less the `_` of an in-place form: "aten::add" for "aten::add_.Tensor".
  std::string functional_name() const;
};

using SchemaPtr = std::shared_ptr<const Schema>;

/// Reads PyTorch's notation: "aten::rsub.Tensor(Tensor self, …) -> Tensor". Throws InputError.
Schema parse_schema(std::string_view text);

/// The name that a schema's text gives its overload, without reading the rest.
std::string overload_name(std::string_view schema_text);

}  // namespace conform
