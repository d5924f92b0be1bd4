#pragma once

#include <string_view>

namespace conform {

std::string_view version();

}  // namespace conform
