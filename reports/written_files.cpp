#include "reports/written_files.h"

#include <array>
#include <fstream>
#include <sstream>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDigestsName = ".conform-digests";

std::uint64_t digest_of_file(const fs::path& path) {
  std::uint64_t digest = stable_hash("");
  std::array<char, 1 << 13> block{};
  for (std::ifstream file(path, std::ios::binary); file;) {
    file.read(block.data(), block.size());
    digest = stable_hash(std::string_view(block.data(), file.gcount()), digest);
  }
  return digest;
}

std::string digest_line(const fs::path& file, std::uint64_t digest) {
  return fmt::format("{:016x} {}\n", digest, file.string());
}

}  // namespace

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

WrittenFiles::WrittenFiles(fs::path folder) : folder_(std::move(folder)) {
  if (!is_there(folder_ / kDigestsName)) return;
  std::istringstream lines(read_text_file(folder_ / kDigestsName));
  std::uint64_t digest = 0;
  for (std::string file; std::getline(lines >> std::hex >> digest >> std::ws, file);)
    digests_[file].insert(digest);
}

bool WrittenFiles::may_be_edited(const fs::path& file) const {
  const fs::path path = folder_ / file;
  return is_there(path) && !(was_written(file) && fs::is_regular_file(path) &&
                             digests_.at(file).contains(digest_of_file(path)));
}

void WrittenFiles::write(const fs::path& file, std::string_view text) {
  const fs::path path = folder_ / file;
  const std::uint64_t digest = stable_hash(text);
  if (may_be_edited(file) && !(fs::is_regular_file(path) && digest_of_file(path) == digest)) {
    fs::path kept = path;
    for (int number = 1; is_there(kept); ++number)
      kept = fmt::format("{}.kept-{}", path.string(), number);
    std::error_code error;
    fs::rename(path, kept, error);
    if (error) throw InputError("cannot write {}: {}", kept.string(), error.message());
    set_aside_.push_back(kept);
  }
  change(file, digest, [&] { write_text_file(path, text); });
}

void WrittenFiles::append(const fs::path& file, std::string_view text) {
  change(file, stable_hash(text, *digests_.at(file).begin()),
         [&] { append_to_file(folder_ / file, text); });
}

void WrittenFiles::change(const fs::path& file, std::uint64_t digest,
                          const std::function<void()>& write) {
  // The digest goes first, so that a killed run leaves no file that passes for edited.
  if (!is_there(folder_ / kDigestsName)) tidy();
  append_to_file(folder_ / kDigestsName, digest_line(file, digest));
  write();
  digests_[file] = {digest};
}

void WrittenFiles::remove(const fs::path& file) {
  std::error_code error;
  fs::remove(folder_ / file, error);
  if (!error) digests_.erase(file);
}

void WrittenFiles::tidy() const {
  std::string text;
  for (const auto& [file, digests] : digests_) {
    for (const std::uint64_t digest : digests) text += digest_line(file, digest);
  }
  write_text_file(folder_ / kDigestsName, text);
}

}  // namespace conform
