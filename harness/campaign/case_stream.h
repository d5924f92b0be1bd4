#pragma once

#include <deque>

#include "harness/generate/generator.h"
#include "harness/run/examiner.h"
#include "harness/run/interrupt.h"

namespace conform {

/// Draws cases and examines them, one after another. Where a side gains by it, they are drawn and
/// run some way ahead, and the generator learns from each that much later.
class CaseStream {
 public:
  struct Case {
    Drawn drawn;
    Verdict verdict;
  };

  CaseStream(Generator& generator, Choices& choices, Examiner& examiner, std::int64_t count)
      : generator_(generator), choices_(choices), examiner_(examiner), count_(count) {}

  bool is_over() const { return examined_ == count_; }
  Case next();

 private:
  void draw_ahead();
  void run_ahead();
  Case take_one();
  Case take_from_ahead();

  Generator& generator_;
  Choices& choices_;
  Examiner& examiner_;
  std::int64_t count_;
  std::int64_t examined_ = 0;
  Clock::time_point start_ = Clock::now();
  std::deque<Drawn> drawn_;
  std::deque<Begun> begun_;  ///< the first of `drawn_`
};

}  // namespace conform
