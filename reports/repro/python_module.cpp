#include "reports/repro/python_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "reports/assets.h"

namespace conform::repro {
namespace {

using Modules = std::map<std::string, PythonModule>;

bool is_of_a_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// Past the string, comment, word or single character that starts there.
std::size_t end_of_token(std::string_view code, std::size_t at) {
  const auto past = [&](std::string_view end, std::size_t from) {
    while (from < code.size() && !code.substr(from).starts_with(end))
      from += code[from] == '\\' ? 2 : 1;
    return std::min(from + end.size(), code.size());
  };
  if (code.substr(at).starts_with(R"(""")")) return past(R"(""")", at + 3);
  if (code[at] == '"' || code[at] == '\'') return past(code.substr(at, 1), at + 1);
  if (code[at] == '#') return std::min(code.find('\n', at), code.size());
  if (!is_of_a_name(code[at])) return at + 1;
  return std::find_if_not(code.begin() + at, code.end(), is_of_a_name) - code.begin();
}

/// Each starts in the first column. A comment or a decorator is one of its own.
std::vector<std::string_view> top_level_statements(std::string_view code) {
  std::vector<std::string_view> statements;
  std::size_t start = 0;
  for (std::size_t at = 0; at < code.size(); at = end_of_token(code, at)) {
    if (at == 0 || code[at - 1] != '\n' || contains(" \n)]}", code.substr(at, 1))) continue;
    statements.push_back(trim(code.substr(start, at - start)));
    start = at;
  }
  statements.push_back(trim(code.substr(start)));
  return statements;
}

void add_imports(std::string_view statement, const std::string& package, Modules& modules,
                 PythonModule& module) {
  std::string text(statement);
  std::ranges::replace_if(text, [](char c) { return contains("()\n", {&c, 1}); }, ' ');
  const std::size_t list = text.find("import ") + 7;
  const std::string_view from = text.starts_with("from ") ? split(text, ' ')[1] : "";
  for (const std::string_view item : split(trim(std::string_view(text).substr(list)), ',')) {
    const std::string_view bound = split(item, ' ').back();
    PythonModule::Name& name = module.names[std::string(bound.substr(0, bound.find('.')))];
    name = {text.substr(0, list).append(trim(item)), true};
    if (!from.starts_with('.')) continue;
    name.home = &modules[from.starts_with("..") ? std::string(from.substr(2))
                                                : package + std::string(from.substr(1))];
  }
}

void add_module(const EmbeddedFile& file, const std::string& package, Modules& modules) {
  PythonModule& module = modules[package + std::string(file.name.substr(0, file.name.find('.')))];
  std::string above;
  bool is_subject = false;
  for (const std::string_view statement : top_level_statements(file.text)) {
    const std::vector<std::string_view> words = names_used_in(statement);
    if (statement.starts_with('@') && words.at(0) == "subject") {
      is_subject = true;
      module.subject_holds_data = !contains(statement, "holds_data=False");
    } else if (statement.starts_with('@') || statement.starts_with('#')) {
      above.append(statement).push_back('\n');
    } else if (statement.starts_with("import ") || statement.starts_with("from ")) {
      add_imports(statement, package, modules, module);
    } else if (!words.empty()) {
      const std::string name(words[0] == "def" || words[0] == "class" ? words.at(1) : words[0]);
      module.names[name] = {std::exchange(above, {}).append(statement)};
      if (std::exchange(is_subject, false)) module.subject = name;
    }
  }
}

}  // namespace

std::vector<std::string_view> names_used_in(std::string_view code) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at < code.size(); at = end_of_token(code, at)) {
    if (is_of_a_name(code[at]) && (at == 0 || code[at - 1] != '.'))
      names.push_back(code.substr(at, end_of_token(code, at) - at));
  }
  return names;
}

const PythonModule* PythonModule::find(const std::string& module) {
  static const Modules kModules = [] {
    Modules modules;
    for (const EmbeddedFile& file : worker_sources()) add_module(file, "", modules);
    for (const EmbeddedFile& file : subject_sources()) add_module(file, "subjects.", modules);
    return modules;
  }();
  const auto found = kModules.find(module);
  return found == kModules.end() ? nullptr : &found->second;
}

}  // namespace conform::repro
