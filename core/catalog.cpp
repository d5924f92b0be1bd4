#include "core/catalog.h"

#include <algorithm>

#include "core/embedded.h"
#include "core/error.h"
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

}  // namespace

Catalog::Catalog(std::string_view listing) {
  for (auto& [text, tags] : read_rows(listing)) {
    std::string name = overload_name(text);
    entries_[std::move(name)] = {std::move(text), std::move(tags)};
  }
  for (const auto& [name, entry] : entries_) names_.push_back(name);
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
    Schema schema = parse_schema(entry.text);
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
  for (const Parameter& parameter : schema.arguments) {
    for (const std::string_view word : split(parameter.name, '_')) {
      constexpr std::string_view kWords[]{"file", "filename", "filepath",
                                          "path", "dir",      "directory"};
      if (parameter.type.base == BaseType::String && std::ranges::count(kWords, word) > 0) {
        return fmt::format("its argument '{}' names a file", parameter.name);
      }
    }
  }
  return std::nullopt;
}

bool has_defined_values(const Schema& schema) {
  static const Rows kRows = read_rows(embedded_text(operator_files(), "undefined-values.txt"));
  return !schema.has_tag("nondeterministic_seeded") && !listed_reason(kRows, schema);
}

}  // namespace conform
