#include "fuzz/shelf.h"

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/campaign/case_store.h"

namespace conform::fuzz {
namespace {

/// Ends the name of a case whose arguments were not drawn to suit each other.
constexpr std::string_view kLoose = "-loose";

}  // namespace

Shelf::Shelf(const std::filesystem::path& corpus, const Task& task)
    : task_(task),
      folder_(corpus / kFuzzedFolder / as_file_name(task.schema->name) /
              as_file_name(task.pair.subject + " " + task.pair.reference)) {}

std::vector<Shelf::Item> Shelf::load(std::vector<std::string>& errors) const {
  std::vector<Item> items;
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder_, ignored)) return items;
  remove_drafts(folder_);
  for (const StoredCase& stored : load_cases({folder_}, errors, Fuzzed::LeftOut)) {
    try {
      const bool is_loose = stored.path.stem().native().ends_with(kLoose);
      items.push_back(item_for({bind_arguments(task_.schema, stored.file.arguments),
                                is_loose ? Origin::OneChange : Origin::InStep}));
      items.back().path = stored.path;
    } catch (const InputError& error) {
      errors.push_back(fmt::format("{}: {}", stored.path.string(), error.what()));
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
  create_writable_folder(folder_);
  write_text_file(path_for(item), item.text);
}

void Shelf::remove(const Item& item) const {
  std::error_code ignored;
  if (item.path == path_for(item)) std::filesystem::remove(item.path, ignored);
}

}  // namespace conform::fuzz
