#pragma once

#include <filesystem>
#include <string>

namespace conform {

/// A text file as UTF-8, whether it was saved so or as UTF-16, with a byte-order mark or without.
/// One that cannot be read, or is above 64 MiB, is an InputError that names it.
std::string read_text_file(const std::filesystem::path& path);

/// Replaces the file in one step, so that no reader sees half of it. Throws InputError.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace conform
