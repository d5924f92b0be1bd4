#include "reports/repro/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "core/text.h"
#include "reports/assets.h"
#include "reports/escape.h"

namespace conform::repro {
namespace {

struct Snippet {
  std::vector<std::string_view> needed;
  std::vector<std::string_view> imports;
  std::string_view code;
};

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::map<std::string_view, Snippet> parse_snippets() {
  constexpr std::string_view kStart = "\n#: ";
  std::map<std::string_view, Snippet> snippets;
  for (const EmbeddedFile& file : report_assets()) {
    if (!file.name.ends_with(".py.in")) continue;
    for (std::size_t at = file.text.find(kStart); at != std::string_view::npos;) {
      const std::size_t start = at + kStart.size();
      at = file.text.find(kStart, start);
      std::string_view text = file.text.substr(start, at - start);
      const std::vector<std::string_view> names = split(take_line(text), ' ');
      Snippet& snippet = snippets[names.front()];
      snippet.needed.assign(names.begin() + 1, names.end());
      while (text.starts_with("import ") || text.starts_with("from ")) {
        snippet.imports.push_back(take_line(text));
      }
      snippet.code = trim(text);
    }
  }
  return snippets;
}

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::string filled(std::string_view code, const Source::Blanks& blanks) {
  std::string text;
  for (std::size_t at = code.find('$'); at != std::string_view::npos; at = code.find('$')) {
    text += code.substr(0, at);
    code.remove_prefix(at + 1);
    const std::string word(code.begin(),
                           std::find_if_not(code.begin(), code.end(), is_word_character));
    const auto blank = blanks.find(word);
    if (blank == blanks.end()) throw std::logic_error("nothing to fill the blank $" + word);
    text += blank->second;
    code.remove_prefix(word.size());
  }
  return text += code;
}

}  // namespace

void Source::use(std::string_view snippet, const Blanks& blanks) {
  static const std::map<std::string_view, Snippet> kSnippets = parse_snippets();
  if (!used_.emplace(snippet).second) return;
  const Snippet& found = kSnippets.at(snippet);
  for (const std::string_view needed : found.needed) use(needed, blanks);
  for (const std::string_view statement : found.imports) add_import(statement);
  add(filled(found.code, blanks));
}

void Source::quote(const PythonModule& module, std::string_view name, std::string_view new_name) {
  const auto found = module.names.find(name);
  if (found == module.names.end() || !quoted_.insert(&found->second).second) return;
  const auto& [code, is_import, home] = found->second;
  if (home != nullptr) return quote(*home, name);
  if (is_import) return name == "sys" ? void() : add_import(code);
  const std::vector<std::string_view> used = names_used_in(code);
  for (const std::string_view other : used) quote(module, other);
  std::string text = code;
  if (!new_name.empty())
    text.replace(std::ranges::find(used, name)->data() - code.data(), name.size(), new_name);
  add(std::move(text));
}

void Source::add(std::string statements) {
  if (!statements.empty()) blocks_.push_back(std::move(statements));
}

void Source::add_import(std::string_view statement) {
  const std::size_t list = statement.find("import ") + 7;
  if (statement.starts_with("import ")) {
    modules_.emplace(statement.substr(list));
  } else {
    names_from_[std::string(split(statement, ' ').at(1))].emplace(statement.substr(list));
  }
}

std::string Source::imports() const {
  std::string text;
  for (const std::string& module : modules_) text += fmt::format("import {}\n", module);
  for (const auto& [module, names] : names_from_) {
    text += fmt::format("from {} import {}\n", module, join({names.begin(), names.end()}, ", "));
  }
  return text;
}

std::string Source::body(std::string_view between) const { return join(blocks_, between) + '\n'; }

bool is_identifier(std::string_view name) {
  static const std::vector<std::string_view> kKeywords = split(
      "False None True __debug__ and as assert async await break class continue def del elif else "
      "except finally for from global if import in is lambda nonlocal not or pass raise return try "
      "while with yield",
      ' ');
  return !name.empty() && (name.front() < '0' || name.front() > '9') &&
         std::all_of(name.begin(), name.end(), is_word_character) &&
         std::find(kKeywords.begin(), kKeywords.end(), name) == kKeywords.end();
}

std::string operator_source(const Schema& schema) {
  const std::size_t colons = schema.base_name.find("::");
  const std::string library = attribute("torch.ops", schema.base_name.substr(0, colons));
  return attribute(attribute(library, schema.base_name.substr(colons + 2)),
                   schema.name.substr(schema.base_name.size() + 1));
}

std::string attribute(const std::string& object, std::string_view name) {
  if (is_identifier(name)) return fmt::format("{}.{}", object, name);
  return fmt::format("getattr({}, {})", object, python_string(name));
}

}  // namespace conform::repro
