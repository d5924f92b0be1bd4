// Goes before each source that mutants.py rewrites. CONFORM_MUTANT names the mutant to switch on,
// and each site that a run reaches is reported once on stderr.
#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "metaops/kernel_table.h"

namespace mutants {

inline unsigned long start_run() {
  const char* id = std::getenv("CONFORM_MUTANT");
  if (id == nullptr) return 0;
  // A mutant may loop or allocate without end.
  const rlim_t allowed = std::strtoul(std::getenv("SECONDS_ALLOWED"), nullptr, 10);
  const rlimit seconds{allowed, allowed};
  const rlimit bytes{rlim_t{2} << 30, rlim_t{2} << 30};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CPU, &seconds);
  setrlimit(RLIMIT_AS, &bytes);
  setrlimit(RLIMIT_CORE, &no_core);
  return std::strtoul(id, nullptr, 16);
}

inline const unsigned long kChosen = start_run();

template <unsigned long kId>
bool is_on() {
  [[maybe_unused]] static const int reported = std::fprintf(stderr, "reached %08lx\n", kId);
  return kId == kChosen;
}

inline conform::metaops::Condition truth(conform::metaops::Condition clause) { return clause; }

template <typename Clause>
bool truth(const Clause& clause) {
  return static_cast<bool>(clause);
}

}  // namespace mutants
