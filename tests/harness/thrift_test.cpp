#include "harness/run/thrift.h"

#include <gtest/gtest.h>

#include "harness/calls.h"

namespace conform {
namespace {

int times_granted(Thrift& thrift, Effort effort, const Outcome& reference, int cases) {
  const Call call = call_of("aten::relu.default", {{"self", floats({2})}});
  int times = 0;
  for (int i = 0; i < cases; ++i) times += thrift.effort_for(call, reference) == effort ? 1 : 0;
  return times;
}

TEST(Thrift, TriesLaterModesOnEveryEarlyCaseAndNeverStops) {
  Thrift thrift({.modes_share_kernels = true}, {.holds_data = true});
  EXPECT_EQ(times_granted(thrift, Effort::EveryMode, {}, 500), 500);
  times_granted(thrift, Effort::EveryMode, {}, 10'000);
  EXPECT_EQ(times_granted(thrift, Effort::EveryMode, {}, 3200), 100);
}

TEST(Thrift, TriesModesWithKernelsOfTheirOwnOnEveryCase) {
  Thrift thrift({}, {.holds_data = true});
  EXPECT_EQ(times_granted(thrift, Effort::EveryMode, {}, 5000), 5000);
}

TEST(Thrift, SparesASlowMetaKernelOnlyTheRefusalsThatItHasMet) {
  Thrift thrift({.usual_cases = 300}, {.holds_data = true, .usual_cases = 500});
  const auto spared = [&](const char* message, int cases) {
    return times_granted(thrift, Effort::Nothing, Outcome::failure(Status::Rejected, message),
                         cases);
  };
  EXPECT_EQ(spared("bad size 2", 8), 0);
  EXPECT_EQ(spared("bad size 3", 40), 30);
  EXPECT_EQ(spared("bad rank", 8), 0);
  EXPECT_EQ(times_granted(thrift, Effort::Nothing, {}, 100), 0);
}

}  // namespace
}  // namespace conform
