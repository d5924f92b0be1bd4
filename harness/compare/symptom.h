#pragma once

#include <string>

#include "core/schema.h"

namespace conform {

/// The first words of an error message, less all that belongs to one case or operator: numbers,
/// shapes, dtypes, paths and the operator's name. Two messages from one check give one symptom.
std::string error_symptom(std::string_view message, const Schema& schema);

}  // namespace conform
