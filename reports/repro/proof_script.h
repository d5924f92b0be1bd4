#pragma once

#include <string>
#include <vector>

#include "core/finding.h"

namespace conform::repro {

enum class Backend { None, Dynamo, Aot, Inductor, FullGraph, Export };
std::string_view name(Backend backend);

/// A finding's call, and what is done with its result.
struct Program {
  std::string use;  ///< an expression of `result`; empty to return that as it is
  Backend backend = Backend::Inductor;
  bool compares_values = true;
  /// For a value: only the element that the finding is about, with the finding's tolerance.
  bool compares_one_element = false;
  bool has_baseline = true;  ///< eager returns
  bool dies = false;

  Program without_use() const {
    Program plain = *this;
    plain.use.clear();
    return plain;
  }
};

inline bool is_about_data(Kind kind) { return kind == Kind::Value || kind == Kind::Mutation; }

/// Those that a fault of its kind could harm.
std::vector<Program> programs_for(const Finding& finding);

/// Exits 1 while the compiled program does not do as the eager one. Empty if it is too long.
std::string proof_script(const Finding& finding, const Program& program,
                         const std::vector<std::string>& imports);

}  // namespace conform::repro
