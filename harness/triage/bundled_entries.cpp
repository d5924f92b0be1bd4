#include "harness/triage/bundled_entries.h"

#include <fmt/core.h>

#include <deque>
#include <mutex>

#include "core/embedded.h"
#include "core/text.h"

namespace conform {

std::vector<EmbeddedFile> known_files();

namespace {

constexpr std::string_view kSweptFile = "torch.json";

/// To parse all of that file would take longer than a short run does. But each entry starts a line.
class SweptList {
 public:
  SweptList() {
    const std::string_view text = embedded_text(known_files(), kSweptFile);
    head_ = text.substr(0, text.find('\n'));
    for (std::size_t start = text.find("\n{"); start != text.npos;) {
      const std::size_t next = text.find("\n{", start + 1);
      const std::string_view entry = text.substr(start, std::min(next, text.rfind("\n]")) - start);
      index(entry, "\"aten::", 1);
      index(entry, R"("group":")", 9);
      texts_.push_back(entry.substr(0, entry.rfind('}') + 1));
      start = next;
    }
  }

  void add_entries_with(const std::string& word,
                        std::map<std::size_t, const KnownList::Entry*>& found) {
    const std::lock_guard lock(mutex_);
    for (const std::size_t number : numbers_[word]) {
      if (!parsed_.contains(number))
        parsed_[number] = KnownList::parse(fmt::format("{}{}]}}", head_, texts_[number]));
      found[number] = &parsed_[number].own_entries().at(0);
    }
  }

 private:
  /// By each string that starts so far into that mark.
  void index(std::string_view entry, std::string_view mark, std::size_t skipped) {
    for (std::size_t at = entry.find(mark); at != entry.npos; at = entry.find(mark, at + 1)) {
      const std::string_view rest = entry.substr(at + skipped);
      numbers_[std::string(rest.substr(0, rest.find('"')))].insert(texts_.size());
    }
  }

  std::string_view head_;
  std::vector<std::string_view> texts_;
  std::map<std::string, std::set<std::size_t>> numbers_;
  std::map<std::size_t, KnownList> parsed_;
  std::mutex mutex_;
};

}  // namespace

const std::vector<const KnownList::Entry*>& written_entries() {
  static std::deque<KnownList> lists;
  static const std::vector<const KnownList::Entry*> kEntries = [] {
    std::vector<const KnownList::Entry*> entries;
    for (const EmbeddedFile& file : known_files()) {
      if (file.name == kSweptFile) continue;
      for (const KnownList::Entry& entry :
           lists.emplace_back(KnownList::parse(file.text)).own_entries())
        entries.push_back(&entry);
    }
    return entries;
  }();
  return kEntries;
}

std::vector<const KnownList::Entry*> swept_entries_for(const Finding& finding) {
  static SweptList list;
  std::map<std::size_t, const KnownList::Entry*> found;
  list.add_entries_with(finding.op(), found);
  list.add_entries_with(finding.group(), found);
  std::vector<const KnownList::Entry*> entries;
  for (const auto& [number, entry] : found) entries.push_back(entry);
  return entries;
}

}  // namespace conform
