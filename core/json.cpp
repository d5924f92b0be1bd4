#include "core/json.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

constexpr int kMaxNesting = 32;

/// Blanks the fence, keeping the line numbers of what is inside.
std::string_view without_fence(std::string_view text) {
  const std::string_view trimmed = trim(text);
  const std::size_t first_line_end = trimmed.find('\n');
  const std::size_t closing = trimmed.rfind("```");
  if (!trimmed.starts_with("```") || !trimmed.ends_with("```") || closing <= first_line_end) {
    return text;
  }
  return trimmed.substr(first_line_end, closing - first_line_end);
}

}  // namespace

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxNesting) throw InputError("nested more than {} levels deep", kMaxNesting);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(parsed).second) {
      throw InputError("the key {} is given twice", dump_json(parsed));
    }
    return true;
  };
  try {
    return Json::parse(without_fence(text), watch, /*allow_exceptions=*/true,
                       /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("not valid JSON: {}", message.substr(message.find("] ") + 2));
  }
}

std::string dump_json(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

void require_keys_among(const Json& object, const std::vector<std::string>& keys) {
  if (!object.is_object()) throw InputError("expected an object, not {}", object.type_name());
  for (const auto& item : object.items()) {
    if (std::find(keys.begin(), keys.end(), item.key()) != keys.end()) continue;
    throw InputError("unknown key '{}' (there are: {}){}", item.key(), join(keys, ", "),
                     suggestion(item.key(), keys));
  }
}

void require_format(const Json& object, int newest) {
  if (!object.is_object()) throw InputError("expected an object, not {}", object.type_name());
  const Json format = object.value("format", Json());
  if (!format.is_number_integer() || format < 1) {
    throw InputError("needs the key \"format\": {}", newest);
  }
  if (format > newest) {
    throw InputError("format {} is newer than this release reads ({}): upgrade conform",
                     dump_json(format), newest);
  }
}

std::optional<std::string> string_field(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return std::nullopt;
  if (!found->is_string()) throw InputError("'{}' must be a string", key);
  return found->get<std::string>();
}

}  // namespace conform
