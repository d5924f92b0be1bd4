#include "cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "reports/escape.h"

namespace conform {
namespace {

[[noreturn]] void fail_to_print() {
  throw InputError("cannot write to standard output: {}", std::strerror(errno));
}

}  // namespace

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0)
    fail_to_print();
}

void require_output() {
  if (fcntl(STDOUT_FILENO, F_GETFD) < 0) fail_to_print();
}

void print_error(std::string_view message) {
  std::string text = "conform: ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

}  // namespace conform
