#pragma once

#include <string_view>

namespace conform {

/// To standard output, at once. Throws an InputError that names the cause if it cannot be written.
void print_output(std::string_view text);
/// The same error if standard output is closed: the next file to be opened would take its place.
void require_output();
/// To standard error, after the program's name.
void print_error(std::string_view message);

}  // namespace conform
