#include "fuzz/shelf.h"

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/campaign/case_store.h"

namespace conform::fuzz {
namespace {

/// Ends the name of a case whose arguments were not drawn to suit each other.
constexpr std::string_view kLoose = "-loose";

/// Held to write a case and to remove drafts, so that no run removes a draft that another is at.
Lock drafting_lock(const std::filesystem::path& shelf) {
  return Lock(shelf.parent_path(), std::chrono::seconds(5));
}

}  // namespace

Shelf::Shelf(const std::filesystem::path& corpus, const Task& task, const Catalog& catalog,
             bool of_programs)
    : task_(task),
      catalog_(catalog),
      folder_(corpus / kFuzzedFolder / as_file_name(task.schema->name) /
              as_file_name(task.pair.subject + " " + task.pair.reference +
                           (of_programs ? " programs" : ""))) {}

std::vector<Shelf::Item> Shelf::load(std::vector<std::string>& errors) {
  std::vector<Item> items;
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder_, ignored)) return items;
  if (const Lock lock = drafting_lock(folder_); lock.is_held()) remove_drafts(folder_);
  pruning_.emplace(folder_, std::chrono::seconds(0));
  // While another run prunes, a file may go before it is read.
  std::vector<std::string> unreported;
  for (const StoredCase& stored :
       load_cases({folder_}, pruning_->is_held() ? errors : unreported, Fuzzed::LeftOut)) {
    try {
      const bool is_loose = stored.path.stem().native().ends_with(kLoose);
      const Call call = stored.bind(catalog_);
      if (call.op() != task_.schema->name)
        throw InputError("{}: it is no case of {}", stored.path.string(), task_.schema->name);
      items.push_back(item_for({call, is_loose ? Origin::OneChange : Origin::InStep}));
      items.back().path = stored.path;
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  return items;
}

Shelf::Item Shelf::item_for(Drawn drawn) const {
  CaseFile file = case_file_of(drawn.call);
  file.subject = task_.pair.subject;
  file.reference = task_.pair.reference;
  return {std::move(drawn), to_text(file)};
}

std::filesystem::path Shelf::path_for(const Item& item) const {
  return folder_ / fmt::format("{}{}.json", digest_of(item.text),
                               item.drawn.origin > Origin::InStep ? kLoose : "");
}

void Shelf::put(const Item& item) const {
  if (names_a_file(item.drawn.call)) return;  // it could not be loaded
  create_writable_folder(folder_);
  const Lock lock = drafting_lock(folder_);
  write_text_file(path_for(item), item.text);
}

void Shelf::remove(const Item& item) const {
  std::error_code ignored;
  if (item.path == path_for(item) && pruning_->is_held())
    std::filesystem::remove(item.path, ignored);
}

}  // namespace conform::fuzz
