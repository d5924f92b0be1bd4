#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace conform {

/// How a case ends. Each ends in exactly one of these ways.
enum class Ending {
  Agreed,    ///< both sides returned, and nothing differs
  Mismatch,  ///< it is a case of a finding
  Invalid,   ///< the reference refused it, and the subject did not return
  NoVerdict,
};

/// Why a case has no verdict. `explanation` says what each means.
enum class Gap {
  Unsupported,
  NeedsData,
  NoKernel,
  TooLarge,
  OutOfMemory,
  OtherDevice,
  Undescribable,
  ValuesNotCompared,
  FellBack,
  OnlyInSharedCode,
  OutOfTime,
  NotRun,
  BadWorker,
  WorkerError,
  // The reference refused these, so that nothing valid went unchecked.
  NoBackward,
  RefusedData,
  Spared,
};

std::string_view name(Gap gap);
std::string_view explanation(Gap gap);
/// An unknown name is an InputError.
Gap parse_gap(std::string_view text);

struct NoVerdict {
  Gap gap;
  std::string detail;
};

/// How the cases of one overload and pair ended.
struct Endings {
  struct Gaps {
    std::int64_t count = 0;
    std::string first_detail;
  };

  std::int64_t agreed = 0;
  std::int64_t mismatched = 0;
  std::int64_t invalid = 0;
  std::map<Gap, Gaps> no_verdict;
  /// Of those agreed: the results are random or uninitialised, and have no values to compare.
  std::int64_t metadata_only = 0;

  void add(const NoVerdict& why, std::int64_t count = 1);
  void add(const Endings& more);
  std::int64_t without_verdict() const;
  std::int64_t total() const { return agreed + mismatched + invalid + without_verdict(); }
  /// Of the cases that may have been valid, more have no verdict than have one.
  bool is_mostly_unjudged() const;
};

}  // namespace conform
