#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/value.h"

namespace conform {

using Json = nlohmann::ordered_json;

/// Reads a document that a person may have edited: comments and a Markdown fence are allowed, a
/// key given twice is not. Throws InputError.
Json parse_json(std::string_view text);
/// On one line. Bytes that are not UTF-8, as in a dying kernel's last words, are replaced.
std::string dump_json(const Json& json);

/// Checks that it is an object with no other keys than these. Throws InputError.
void require_keys_among(const Json& object, const std::vector<std::string>& keys);
/// Checks the "format" of a file's top object against the newest that this release reads.
void require_format(const Json& object, int newest);
/// The string under that key, if there is the key. Anything but a string is an InputError.
std::optional<std::string> string_field(const Json& object, const std::string& key);

// The notation of case files.
Json scalar_to_json(const Scalar& scalar);
Json value_to_json(const Value& value);
Scalar scalar_from_json(const Json& json);
Value value_from_json(const Json& json);

}  // namespace conform
