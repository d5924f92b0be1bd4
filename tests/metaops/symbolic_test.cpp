#include <gmock/gmock.h>

#include "metaops/calls.h"
#include "metaops/kernel_table.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Runs the first call on symbols, and evaluates the expressions for the others.
Outcome trace(const std::string& overload, const std::vector<std::vector<Value>>& arguments,
              const KernelTable& kernels = KernelTable::standard()) {
  std::vector<Call> calls;
  for (const auto& values : arguments) calls.push_back(call_of(overload, values));
  return make_metaops(kernels)->run(
      {.call = calls[0], .mode = {"symbolic", true}, .resized = std::span(calls).subspan(1)});
}

KernelTable with_round(const Kernel& kernel) {
  KernelTable kernels = KernelTable::standard();
  kernels.set("round", kernel);
  return kernels;
}

TEST(Symbolic, KeepsRequirementsAndGuardsApart) {
  const Outcome outcome = trace("add.Tensor", {{tensor({2, 3}), tensor({3})},
                                               {tensor({5, 7}), tensor({7})},
                                               {tensor({5, 7}), tensor({6})},
                                               {strided({5, 7}, {1, 5}), tensor({7})},
                                               {tensor({5, 7}), tensor({1})}});
  EXPECT_EQ(result_of(outcome).sizes, (Dims{2, 3}));
  ASSERT_EQ(outcome.at_other_sizes.size(), 4);
  EXPECT_EQ(result_of(outcome.at_other_sizes[0]).sizes, (Dims{5, 7}));
  EXPECT_EQ(result_of(outcome.at_other_sizes[0]).strides, (Dims{7, 1}));
  EXPECT_EQ(outcome.at_other_sizes[1].status, Status::Rejected);
  EXPECT_EQ(outcome.at_other_sizes[2].status, Status::Declined);
  EXPECT_EQ(outcome.at_other_sizes[3].status, Status::Declined);
  EXPECT_THAT(outcome.expressions, HasSubstr("[self.size(0), self.size(1)]"));
  EXPECT_THAT(outcome.expressions, HasSubstr("requires: self.size(1) == other.size(0)"));
  EXPECT_THAT(outcome.pinned, IsEmpty());
}

TEST(Symbolic, SymIntArgumentsAreSymbols) {
  const Outcome outcome = trace("view.default", {{tensor({4, 6}), Dims{-1, 3}},
                                                 {tensor({5, 8}), Dims{-1, 4}},
                                                 {tensor({5, 8}), Dims{-1, 7}},
                                                 {tensor({5, 8}), Dims{-1, 0}}});
  EXPECT_EQ(result_of(outcome.at_other_sizes[0]).sizes, (Dims{10, 4}));
  EXPECT_EQ(outcome.at_other_sizes[1].status, Status::Rejected);
  EXPECT_EQ(outcome.at_other_sizes[2].status, Status::Rejected);
}

TEST(Symbolic, OverflowAtOtherSizesIsARejection) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 40;
  const Outcome outcome = trace("zeros.default", {{Dims{2, 3}}, {Dims{kHuge, kHuge}}});
  EXPECT_EQ(outcome.at_other_sizes[0].status, Status::Rejected);
}

TEST(Symbolic, EvaluatesExpressionsWithoutRunningTheKernelAgain) {
  const KernelTable kernels = with_round([](Context& context, const TensorMeta& self) {
    return allocate_as(context, self, {self.size(0).term().value});
  });
  const Outcome outcome = trace("round.default", {{tensor({2})}, {tensor({5})}}, kernels);
  EXPECT_EQ(result_of(outcome.at_other_sizes[0]).sizes, Dims{2});
}

TEST(Symbolic, ReportsSizesThatAGuardPins) {
  const KernelTable kernels = with_round([](Context& context, const TensorMeta& self) {
    return allocate_as(context, self, {context.guard(self.size(1) == 3) ? 1 : 2});
  });
  EXPECT_THAT(trace("round.default", {{tensor({2, 3})}}, kernels).pinned,
              ElementsAre("self.size(1)"));
  EXPECT_THAT(trace("round.default", {{tensor({2, 4})}}, kernels).pinned, IsEmpty());
}

TEST(Symbolic, AKernelThatNeedsNumbersFailsOnSymbolsAlone) {
  const KernelTable kernels = with_round([](Context& context, const TensorMeta& self) {
    return allocate_as(context, self, {self.size(0).number()});
  });
  EXPECT_TRUE(make_metaops(kernels)->run({call_of("round.default", {tensor({2})})}).returned());
  EXPECT_TRUE(trace("round.default", {{tensor({1})}}, kernels).returned());
  EXPECT_EQ(trace("round.default", {{tensor({2})}}, kernels).status, Status::Rejected);
}

TEST(Size, DividesAsPythonDoes) {
  EXPECT_EQ((Size(-7) / 2).number(), -4);
  EXPECT_EQ((Size(-7) % 3).number(), 2);
  EXPECT_EQ(ceil_divide(7, 2).number(), 4);
  EXPECT_EQ(ceil_divide(-7, -2).number(), 4);
}

}  // namespace
}  // namespace conform::metaops
