#include "core/files.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

constexpr std::string_view kDraftSuffix = ".conform-draft";

std::string from_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) throw InputError("starts as UTF-16, but is not");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  std::string text = is_utf16 ? from_utf16(std::move(bytes)) : std::move(bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != text.npos) throw InputError("holds zero bytes: save it as UTF-8 text");
  for (std::size_t at = text.find('\r'); at != text.npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  std::erase(text, '\r');
  return text;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t most_mib) {
  const auto require_fit = [&](std::uintmax_t size) {
    if (size > most_mib << 20)
      throw InputError("{}: larger than the limit of {} MiB", path.string(), most_mib);
  };
  std::string bytes;
  std::error_code has_no_size;  // as a pipe
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    require_fit(size);
    bytes.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 13> block{};
  while (file) {
    file.read(block.data(), block.size());
    require_fit(bytes.size() + file.gcount());
    bytes.append(block.data(), file.gcount());
  }
  if (!file.eof()) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  try {
    return decode_text(std::move(bytes));
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path draft = fmt::format("{}.{}{}", path.string(), getpid(), kDraftSuffix);
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) std::filesystem::rename(draft, path, error);
  if (file && !error) return;
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  throw InputError("cannot write {}: {}", path.string(), error.message());
}

void append_to_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error) {
    std::ofstream file(path, std::ios::binary | std::ios::app);
    file << text;
    file.close();
    if (file) return;
    error.assign(errno, std::generic_category());
    std::error_code ignored;
    std::filesystem::resize_file(path, size, ignored);
  }
  throw InputError("cannot write {}: {}", path.string(), error.message());
}

void remove_drafts(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().native().ends_with(kDraftSuffix)) std::filesystem::remove(entry, ignored);
  }
}

Lock::Lock(const std::filesystem::path& path, std::chrono::milliseconds patience)
    : descriptor_(open(path.c_str(), O_CLOEXEC | (is_directory(path) ? O_RDONLY : O_RDWR | O_CREAT),
                       0666)) {
  if (descriptor_ < 0)
    throw InputError("cannot open '{}': {}", path.string(), std::strerror(errno));
  const auto end = std::chrono::steady_clock::now() + patience;
  while (true) {
    // Some network file systems have no locks, which is no reason to refuse them.
    is_held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    if (is_held_ || std::chrono::steady_clock::now() >= end) return;
    usleep(5'000);
  }
}

Lock::~Lock() { close(descriptor_); }

void create_writable_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) throw InputError("cannot write to '{}': {}", folder.string(), error.message());
}

}  // namespace conform
