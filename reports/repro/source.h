#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"
#include "reports/repro/python_module.h"

namespace conform::repro {

/// A Python script in the making, from the snippets in reports/assets/repro_*.py.in.
///
/// There, a line `#: NAME NEEDED…` starts a snippet and names those that must come before it.
/// Its imports go to the top of the script, and each `$word` in it is a blank.
class Source {
 public:
  /// Python source for each blank. It is put in as it is, and not searched for blanks again.
  using Blanks = std::map<std::string, std::string, std::less<>>;

  /// Adds a snippet and those that it needs, each unless the script has it already.
  void use(std::string_view snippet, const Blanks& blanks = {});
  /// Adds a definition from the worker, after all that it uses. It may get another name.
  void quote(const PythonModule& module, std::string_view name, std::string_view new_name = {});
  /// Adds top-level statements.
  void add(std::string statements);
  /// Takes `import module` or `from module import name`.
  void add_import(std::string_view statement);

  std::string imports() const;
  std::string body(std::string_view between = "\n\n\n") const;

 private:
  std::set<std::string, std::less<>> used_;
  std::set<const PythonModule::Name*> quoted_;
  std::set<std::string> modules_;
  std::map<std::string, std::set<std::string>> names_from_;
  std::vector<std::string> blocks_;
};

/// Whether Python takes it as the name of a variable or an attribute.
bool is_identifier(std::string_view name);
/// `torch.ops.aten.add.Tensor`
std::string operator_source(const Schema& schema);
/// `object.name`, by `getattr` if it has to be.
std::string attribute(const std::string& object, std::string_view name);

}  // namespace conform::repro
