#include "core/json.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/lenient_json.h"
#include "core/text.h"

namespace conform {
namespace {

/// A pass of its own, since the parser's hook for keys rescans a list after each object in it.
class KeyChecker final : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& text) override {
    if (text.find_first_of(".eE") == text.npos)
      throw InputError("{:.40} does not fit in int64", text);
    return true;
  }
  bool string(std::string& value) override {
    constexpr std::size_t kLongestString = 1 << 20;
    // A journal has the values of a result as one string of hex digits.
    if (value.size() > kLongestString && value.find_first_not_of("0123456789abcdef") != value.npos)
      require_at_most(kLongestString, value.size(), "bytes in a string");
    return true;
  }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }
  bool start_object(std::size_t /*size*/) override {
    open_objects_.emplace_back();
    return true;
  }
  bool end_object() override {
    open_objects_.pop_back();
    return true;
  }
  bool key(std::string& key) override {
    constexpr std::size_t kMostKeys = 1000;
    require_at_most(kLongestName, key.size(), "bytes in a key");
    std::set<std::string>& keys = open_objects_.back();
    if (!keys.insert(key).second) throw InputError("the key {} is given twice", dump_json(key));
    if (keys.size() > kMostKeys) throw InputError("an object has more than {} keys", kMostKeys);
    return true;
  }

 private:
  std::vector<std::set<std::string>> open_objects_;
};

}  // namespace

Json parse_json(std::string_view text) {
  try {
    const std::string strict = strict_json(text);
    KeyChecker checker;
    Json::sax_parse(strict, &checker);
    return Json::parse(strict);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("not valid JSON: {:.300}", message.substr(message.find("] ") + 2));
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
  if (format.is_null()) throw InputError("needs the key \"format\": {}", newest);
  if (!format.is_number_integer() || format < 1) {
    throw InputError("\"format\" must be written as a positive integer, such as {}, not {}", newest,
                     dump_json(format));
  }
  if (format > newest) {
    throw InputError("format {} is newer than this release reads ({}): upgrade conform",
                     dump_json(format), newest);
  }
}

std::optional<std::string> string_field(const Json& object, const std::string& key) {
  std::optional<std::string> text = text_field(object, key);
  if (text) require_at_most(kLongestName, text->size(), "bytes in '" + key + "'");
  return text;
}

std::vector<std::string> strings_field(const Json& object, const std::string& key) {
  constexpr std::size_t kMostStringsInAKey = 10'000;
  const Json value = object.value(key, Json::array());
  require_at_most(kMostStringsInAKey, value.size(), "items in '" + key + "'");
  std::vector<std::string> all;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string()) throw InputError("'{}' must be a string or a list of strings", key);
    all.push_back(item.get<std::string>());
    require_at_most(kLongestName, all.back().size(), "bytes in '" + key + "'");
  }
  return all;
}

bool flag_field(const Json& object, const std::string& key) {
  const Json value = object.value(key, Json(false));
  if (!value.is_boolean()) throw InputError("'{}' must be true or false", key);
  return value;
}

std::optional<std::string> text_field(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return std::nullopt;
  if (!found->is_string()) throw InputError("'{}' must be a string", key);
  return found->get<std::string>();
}

}  // namespace conform
