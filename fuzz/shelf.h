#pragma once

#include <filesystem>

#include "core/files.h"
#include "harness/campaign/plan.h"
#include "harness/generate/generator.h"

namespace conform::fuzz {

/// The cases that a corpus keeps for one overload and pair. They are plain case files, and not
/// bytes for a generator to read, so they mean the same to every release.
class Shelf {
 public:
  struct Item {
    Drawn drawn;
    std::string text;
    std::filesystem::path path;  ///< empty if it is not on the shelf
  };

  Shelf(const std::filesystem::path& corpus, const Task& task, const Catalog& catalog,
        bool of_programs);

  /// A file that does not fit the schema adds to `errors`, and stays where it is.
  std::vector<Item> load(std::vector<std::string>& errors);
  Item item_for(Drawn drawn) const;
  /// Throws InputError.
  void put(const Item& item) const;
  /// Unless someone has edited or renamed its file, or another run had the shelf at the `load`.
  void remove(const Item& item) const;

 private:
  std::filesystem::path path_for(const Item& item) const;

  const Task& task_;
  const Catalog& catalog_;
  std::filesystem::path folder_;
  /// If two runs pruned at once, each could drop a case for one that the other drops.
  std::optional<Lock> pruning_;
};

}  // namespace conform::fuzz
