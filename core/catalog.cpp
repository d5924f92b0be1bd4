#include "core/catalog.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/embedded.h"
#include "core/error.h"
#include "core/program.h"
#include "core/text.h"

namespace conform {

std::vector<EmbeddedFile> operator_files();

namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

/// Each line as what stands before its tab and what stands after.
Rows read_rows(std::string_view text) {
  Rows rows;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with('#')) continue;
    const std::size_t tab = std::min(line.find('\t'), line.size());
    rows.emplace_back(line.substr(0, tab), trim(line.substr(tab)));
  }
  return rows;
}

std::optional<std::string> listed_reason(const Rows& rows, const Schema& schema) {
  for (const auto& [pattern, reason] : rows) {
    if (glob_matches(pattern, schema.base_name) || pattern == schema.name) return reason;
  }
  return std::nullopt;
}

bool has_namespace(const Catalog& catalog, std::string_view space) {
  const std::string prefix = fmt::format("{}::", space);
  const auto next = std::lower_bound(catalog.names().begin(), catalog.names().end(), prefix);
  return next != catalog.names().end() && next->starts_with(prefix);
}

/// One that cannot be read must not stop the others.
Schema schema_or_stand_in(const std::string& text) {
  try {
    return parse_schema(text);
  } catch (const InputError& error) {
    Schema schema = parse_schema(overload_name(text) + "() -> ()");
    schema.defect = error.what();
    return schema;
  }
}

bool is_word_for_a_file(std::string_view word) {
  constexpr std::string_view kEndings[]{"file",     "filename",   "fname",     "path",
                                        "pathname", "dir",        "dirname",   "directory",
                                        "folder",   "foldername", "directorie"};
  if (word.ends_with('s')) word.remove_suffix(1);
  return !word.ends_with("profile") &&
         std::ranges::any_of(kEndings, [&](std::string_view end) { return word.ends_with(end); });
}

/// As "a.pt" and ".bashrc" have, and neither the number "0.5" nor the equation "...i".
bool has_extension(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  if (dot == text.npos || text.substr(0, dot).ends_with("..")) return false;
  const std::string_view end = text.substr(dot + 1);
  return std::ranges::any_of(end, [](unsigned char c) { return std::isalpha(c) != 0; }) &&
         end.find_first_of(" ,>()") == end.npos;
}

bool may_be_path(const std::string& whole, const Schema& schema) {
  // The system reads a name up to its first zero byte.
  const std::string_view text = trim(std::string_view(whole).substr(0, whole.find('\0')));
  if (whole.find_first_of("/\\") != whole.npos || text.starts_with('~') || has_extension(text))
    return true;
  // The operators of ATen that open files are never called, so there "mean" is only a mode.
  std::error_code ignored;
  return !schema.name.starts_with("aten::") &&
         std::filesystem::exists(std::filesystem::symlink_status(text, ignored));
}

}  // namespace

Catalog::Catalog(std::string_view listing) {
  for (auto& [text, tags] : read_rows(listing)) {
    std::string name = overload_name(text);
    entries_[std::move(name)] = {std::move(text), std::move(tags)};
  }
  for (const auto& [name, entry] : entries_) names_.push_back(name);
  // Steps of programs, and no operators to check: so they are found, and not listed.
  for (auto& [text, tags] : read_rows(embedded_text(operator_files(), "arithmetic.txt")))
    entries_.try_emplace(overload_name(text), Entry{text});
}

const Catalog& Catalog::bundled() {
  static const Catalog kBundled(embedded_text(operator_files(), "aten.txt"));
  return kBundled;
}

SchemaPtr Catalog::find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  const Entry& entry = found->second;
  const std::lock_guard lock(parsing_);
  if (!entry.parsed) {
    Schema schema = schema_or_stand_in(entry.text);
    for (const std::string_view tag : split(entry.tags, ' ')) schema.tags.emplace(tag);
    entry.parsed = std::make_shared<const Schema>(std::move(schema));
  }
  return entry.parsed;
}

SchemaPtr Catalog::at(std::string_view name) const {
  if (SchemaPtr schema = find(name)) return schema;
  std::vector<std::string> overloads;
  for (const std::string& known : names_) {
    if (known.starts_with(fmt::format("{}.", name))) overloads.push_back(known);
  }
  if (overloads.empty()) throw InputError("unknown operator '{}'{}", name, suggest(name));
  throw InputError("'{}' needs its overload: one of {}", name, join(overloads, ", "));
}

std::vector<std::string> Catalog::names_tagged(std::string_view tag) const {
  std::vector<std::string> tagged;
  for (const auto& [name, entry] : entries_) {
    if (std::ranges::count(split(entry.tags, ' '), tag) > 0) tagged.push_back(name);
  }
  return tagged;
}

std::string Catalog::suggest(std::string_view name) const {
  std::vector<std::string> operators;
  for (const std::string& known : names_) operators.push_back(known.substr(0, known.find('.')));
  const std::string hint = suggestion(name, contains(name, ".") ? names_ : operators);
  const bool may_be_custom = hint.empty() && !name.starts_with("aten::");
  return may_be_custom ? "; load the module that registers it with --import" : hint;
}

std::string qualified_name(std::string_view spelling, const Catalog& catalog) {
  const std::string_view trimmed = trim(spelling);
  const std::string_view name = without_prefix(trimmed, "torch.ops.");
  if (contains(name, "::")) return std::string(name);
  const std::size_t dot = name.find('.');
  if (dot != std::string_view::npos &&
      (name.size() < trimmed.size() || has_namespace(catalog, name.substr(0, dot)))) {
    return fmt::format("{}::{}", name.substr(0, dot), name.substr(dot + 1));
  }
  return fmt::format("aten::{}", without_prefix(name, "torch."));
}

std::optional<std::string> reason_never_called(const Schema& schema) {
  static const Rows kRows = read_rows(embedded_text(operator_files(), "never-called.txt"));
  if (auto reason = listed_reason(kRows, schema)) return reason;
  if (!schema.defect.empty()) return "its schema cannot be read: " + schema.defect;
  for (const Parameter& parameter : schema.arguments) {
    if (parameter.type.base != BaseType::String) continue;
    if (std::ranges::any_of(parameter.words, is_word_for_a_file))
      return fmt::format("its argument '{}' names a file", parameter.name);
  }
  return std::nullopt;
}

std::optional<std::string> names_a_file(const Call& call) {
  std::optional<std::string> reason;
  if (call.schema->program) {
    for (const Call& one : program_of(call).calls) reason = reason ? reason : names_a_file(one);
    return reason;
  }
  for (std::size_t i = 0; i < call.arguments.size() && !reason; ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (parameter.type.base != BaseType::String || call.is_default(i)) continue;
    for_each_item(call.arguments[i], [&](const Value& item) {
      if (!item.is<std::string>() || !may_be_path(item.as<std::string>(), *call.schema)) return;
      reason = fmt::format("args.{}: '{:.200}' may be a path, {}", parameter.name,
                           item.as<std::string>().c_str(), kNoCaseMayNameAFile);
    });
  }
  return reason;
}

bool has_one_exact_answer(const Call& call) {
  static const Rows kRows = read_rows(embedded_text(operator_files(), "exact-values.txt"));
  const std::optional<std::string> condition = listed_reason(kRows, *call.schema);
  if (!condition || condition->empty()) return condition.has_value();
  const std::vector<std::string_view> sides = split(*condition, '=');
  return call.schema->find(sides[0]) && call[sides[0]] == std::string(sides.at(1));
}

std::optional<std::string> axis_of_indices(const Schema& schema) {
  static const Rows kRows = read_rows(embedded_text(operator_files(), "indices-of-extremes.txt"));
  return listed_reason(kRows, schema);
}

bool is_called_by_models(const Schema& schema) {
  static const std::vector<std::string_view> kNames =
      split(embedded_text(operator_files(), "in-models.txt"), '\n');
  return !schema.has_out() && std::ranges::count(kNames, schema.base_name) > 0;
}

bool has_defined_values(const Schema& schema) {
  if (schema.program) {
    return std::ranges::all_of(schema.program->calls,
                               [](const Call& one) { return has_defined_values(*one.schema); });
  }
  static const Rows kRows = read_rows(embedded_text(operator_files(), "undefined-values.txt"));
  return !schema.has_tag("nondeterministic_seeded") && !listed_reason(kRows, schema);
}

}  // namespace conform
