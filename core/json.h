#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/call.h"
#include "core/outcome.h"

namespace conform {

using Json = nlohmann::ordered_json;

/// Reads a document that a person may have edited (core/lenient_json.h). A key given twice is an
/// InputError, as is all that is not JSON.
Json parse_json(std::string_view text);
/// On one line. Bytes that are not UTF-8, as in a dying kernel's last words, are replaced.
std::string dump_json(const Json& json);

/// Checks that it is an object with no other keys than these. Throws InputError.
void require_keys_among(const Json& object, const std::vector<std::string>& keys);
/// Checks the "format" of a file's top object against the newest that this release reads.
void require_format(const Json& object, int newest);
/// The string under that key, if there is the key. Anything but a string of up to kLongestName
/// bytes is an InputError.
std::optional<std::string> string_field(const Json& object, const std::string& key);
/// The same for free text, which may be longer.
std::optional<std::string> text_field(const Json& object, const std::string& key);
/// One string or a list of them, under that key.
std::vector<std::string> strings_field(const Json& object, const std::string& key);
/// False without the key.
bool flag_field(const Json& object, const std::string& key);

// The notation of case files.
Json scalar_to_json(const Scalar& scalar);
Json value_to_json(const Value& value);
Scalar scalar_from_json(const Json& json);
Value value_from_json(const Json& json);
/// The `args` of a case file.
Json arguments_to_json(const NamedArguments& arguments);
NamedArguments arguments_from_json(const Json& json);

// The notation of the worker's replies and of run.jsonl. Reading throws any std::exception.
Json outcome_to_json(const Outcome& outcome);
Outcome outcome_from_json(const Json& json);
/// With its tags, so that it can be read where no catalog has it.
Json schema_to_json(const Schema& schema);
SchemaPtr schema_from_json(const Json& json);

}  // namespace conform
