#include <gmock/gmock.h>

#include <map>

#include "core/case_file.h"
#include "harness/calls.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/generator.h"
#include "harness/generate/outputs.h"
#include "harness/triage/traits.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

/// With the oracle as the reference.
std::vector<Call> generated_calls(std::string_view op, int count, const DrawOptions& options = {},
                                  std::uint64_t seed = 1) {
  const auto oracle = make_oracle();
  const auto ask = [&](const Call& call) { return oracle->run({call}); };
  Generator generator(Catalog::bundled().at(op), Catalog::bundled(), options, ask);
  const auto choices = random_choices(seed);
  std::vector<Call> calls;
  for (int i = 0; i < count; ++i) {
    const Drawn drawn = generator.next(*choices);
    generator.observe(drawn, options.huge_sizes ? Outcome{} : ask(drawn.call), false);
    calls.push_back(drawn.call);
  }
  return calls;
}

TEST(Choices, ThatShareARandomWordAreIndependent) {
  const auto choices = random_choices(1);
  std::map<Dims, int> counts;
  for (int i = 0; i < 60'000; ++i)
    ++counts[{choices->between(0, 1), choices->between(0, 2), choices->between(0, 99) / 20}];
  EXPECT_EQ(counts.size(), 30);
  for (const auto& [drawn, count] : counts) EXPECT_NEAR(count, 2000, 200) << to_string(drawn);
}

TEST(Generator, ReachesEveryKindOfInput) {
  const DrawOptions all{true, true, true, true, true, true};
  Traits traits;
  std::set<std::int64_t> ranks;
  std::set<DType> dtypes;
  bool channels_last = false;
  for (const Call& call : generated_calls("aten::add.out", 1000, all)) {
    traits.merge(traits_of(call));
    for (const auto& slot : call.tensors()) {
      const TensorSpec& tensor = *slot.spec;
      ranks.insert(tensor.rank());
      dtypes.insert(tensor.dtype);
      channels_last |= tensor.rank() == 4 && !tensor.has_plain_layout() &&
                       tensor.strides == strides_in_order(tensor.sizes, channels_last_order(4));
    }
  }
  EXPECT_THAT(traits,
              testing::IsSupersetOf({"empty", "0-d", "strided", "expanded", "strided-out", "huge",
                                     "non-finite", "mixed-dtypes", "device", "same-tensor",
                                     "number-as-tensor", "arg:alpha", "dtype:rare"}));
  EXPECT_THAT(ranks, testing::IsSupersetOf({0, 1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(dtypes, testing::IsSupersetOf(standard_dtypes().begin(), standard_dtypes().end()));
  EXPECT_TRUE(channels_last);
}

TEST(Generator, DependsOnTheSeedAlone) {
  EXPECT_EQ(generated_calls("aten::rsub.Tensor", 50), generated_calls("aten::rsub.Tensor", 50));
  EXPECT_NE(generated_calls("aten::rsub.Tensor", 50),
            generated_calls("aten::rsub.Tensor", 50, {}, 2));
}

TEST(Generator, KeepsToTheDTypesAskedFor) {
  for (const Call& call : generated_calls("aten::add.Tensor", 200, {.dtypes = {DType::Float16}})) {
    for (const auto& slot : call.tensors()) EXPECT_EQ(slot.spec->dtype, DType::Float16);
  }
}

TEST(Generator, MakesCallsOfAnySchemaThatSurviveACaseFile) {
  const std::vector<std::string>& names = Catalog::bundled().names();
  for (std::size_t i = 0; i < names.size(); i += 29) {
    if (inexpressible_argument(*Catalog::bundled().at(names[i]))) continue;
    for (const Call& call :
         generated_calls(names[i], 8, {.all_dtypes = true, .devices = true, .huge_sizes = true})) {
      const CaseFile file = parse_case_file(to_text(case_file_of(call)));
      ASSERT_EQ(bind_arguments(call.schema, file.arguments), call) << to_text(file);
    }
  }
}

TEST(Outputs, ComeFromTheOverloadThatAllocatesThem) {
  const auto sibling = [](std::string_view op) {
    return functional_sibling(*Catalog::bundled().at(op), Catalog::bundled())->name;
  };
  EXPECT_EQ(sibling("aten::add.out"), "aten::add.Tensor");
  EXPECT_EQ(sibling("aten::add.Scalar_out"), "aten::add.Scalar");
  EXPECT_EQ(sibling("aten::zeros.out"), "aten::zeros.default");
  EXPECT_EQ(sibling("aten::max.dim_max"), "aten::max.dim");
}

TEST(Edits, ResizingKeepsTheKindOfLayout) {
  EXPECT_EQ(with_sizes(floats({2, 3}, {1, 2}), {4, 5}).strides, (Dims{1, 4}));
  EXPECT_EQ(with_sizes(floats({2, 3}, {6, 2}), {4, 5}).strides, (Dims{10, 2}));
  EXPECT_EQ(with_sizes(floats({2, 3}, {0, 1}), {4, 5}).strides, (Dims{0, 1}));
  EXPECT_EQ(with_sizes(floats({2, 3}, {4, 1}), {4, 5}).strides, (Dims{6, 1}));
}

TEST(Edits, DroppingADimensionRenumbersTheRest) {
  const Call sum =
      call_of("aten::sum.dim_IntList", {{"self", floats({2, 3, 4})}, {"dim", Dims{0, 2}}});
  EXPECT_EQ(without_axis(sum, {0}),
            call_of(sum.op(), {{"self", floats({3, 4})}, {"dim", Dims{1}}}));
}

}  // namespace
}  // namespace conform
