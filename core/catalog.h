#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/call.h"

namespace conform {

/// The operators that exist, by overload name. Schemas are parsed when first asked for.
class Catalog {
 public:
  /// Each line is a schema, then a tab and its tags. Lines that start with `#` are comments.
  explicit Catalog(std::string_view listing);

  /// ATen as of the pinned PyTorch version, for runs without PyTorch.
  static const Catalog& bundled();

  /// Sorted.
  const std::vector<std::string>& names() const { return names_; }
  /// Null for an unknown name.
  SchemaPtr find(std::string_view name) const;
  /// An unknown name is an InputError, with a suggestion.
  SchemaPtr at(std::string_view name) const;
  std::vector<std::string> names_tagged(std::string_view tag) const;
  /// "; did you mean …?" among operators and overloads, else a word on --import.
  std::string suggest(std::string_view name) const;

 private:
  struct Entry {
    std::string text;
    std::string tags;
    mutable SchemaPtr parsed;
  };

  std::map<std::string, Entry, std::less<>> entries_;
  std::vector<std::string> names_;
  mutable std::mutex parsing_;
};

/// "aten::rsub" for "rsub", "aten.rsub" and "torch.ops.aten.rsub"; overloads and globs likewise.
std::string qualified_name(std::string_view spelling, const Catalog& catalog);

/// Why no call of this operator is ever made, if so: it is in corpus/operators/never-called.txt,
/// or it takes the name of a file.
std::optional<std::string> reason_never_called(const Schema& schema);
/// Why a call that was read from a file must not be run, if so: one of its strings may be a path.
std::optional<std::string> names_a_file(const Call& call);
/// Each such reason ends so.
inline constexpr std::string_view kNoCaseMayNameAFile = "and no case may name a file";
/// False for random and uninitialised results, whose values are not compared.
bool has_defined_values(const Schema& schema);
/// Whether corpus/operators/in-models.txt has the operator.
bool is_called_by_models(const Schema& schema);
/// By corpus/operators/exact-values.txt.
bool has_one_exact_answer(const Call& call);
/// Its word in corpus/operators/indices-of-extremes.txt, if it is there.
std::optional<std::string> axis_of_indices(const Schema& schema);

}  // namespace conform
