#include <gmock/gmock.h>

#include "harness/calls.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/generator.h"
#include "harness/generate/mutate.h"
#include "harness/generate/repair.h"
#include "harness/generate/scale.h"
#include "harness/shrink/steps.h"
#include "harness/triage/complexity.h"
#include "metaops/metaops.h"

namespace conform {
namespace {

std::int64_t most_listed(const Call& call) {
  std::int64_t most = 0;
  for_each_tensor(call, [&](const TensorSpec& tensor) {
    if (const auto* values = std::get_if<TensorSpec::Values>(&tensor.data))
      most = std::max<std::int64_t>(most, std::ssize(*values));
  });
  return most;
}

Call sum_of_two(std::string_view op, const TensorSpec& tensor) {
  return call_of(op, {{"self", tensor}, {"other", tensor}});
}

const Dims kSizesAtCap{2, kLargestDrawn / 64, 32};
const Dims kVastSizes{1 << 11, 1 << 10, 1 << 10};

TEST(Cap, HoldsForTheCallsOfAnyOverload) {
  const auto metaops = make_metaops();
  const auto ask = [&](const Call& call) {
    EXPECT_LE(largest_tensor(call), kLargestDrawn) << call.op();
    const Outcome outcome = metaops->run({call});
    // Large numbers in a message become sizes in the search.
    return outcome.returned() ? outcome
                              : Outcome::failure(Status::Rejected, "E: size 9000, 4 dims");
  };
  const std::vector<std::string>& names = Catalog::bundled().names();
  for (std::size_t i = 0; i < names.size(); i += 41) {
    const SchemaPtr schema = Catalog::bundled().at(names[i]);
    if (inexpressible_argument(*schema)) continue;
    Generator generator(schema, Catalog::bundled(),
                        {.values = true, .extreme_values = true, .for_compilers = i % 5 == 0}, ask);
    const auto choices = random_choices(i);
    for (int count = 0; count < 25; ++count) {
      const Drawn drawn = generator.next(*choices);
      generator.observe(drawn, ask(drawn.call), false);
    }
  }
}

TEST(Cap, HoldsForStepsFromParentsAtAndPastIt) {
  const auto accept = [](const Call& call) {
    return Outcome{.results = {TensorResult{.sizes = {largest_tensor(call)}}}};
  };
  const auto choices = random_choices(1);
  for (const Dims& sizes : {kSizesAtCap, kVastSizes}) {
    const Drawn parent{sum_of_two("aten::add.Tensor", floats(sizes)), Origin::Given};
    Generator generator(Catalog::bundled().at("aten::add.out"), Catalog::bundled(),
                        {.values = true}, accept);
    generator.learn(parent, {}, false);
    for (int i = 0; i < 60; ++i) {
      const auto constant = i % 4 == 0 ? std::optional<Value>(4000) : std::nullopt;
      ASSERT_LE(largest_tensor(generator.vary(*choices, parent, constant).call), kLargestDrawn);
      ASSERT_LE(largest_tensor(generator.next(*choices).call), kLargestDrawn);
    }
  }
}

TEST(Cap, HoldsAfterAGivenCallThatCannotBeScaledDown) {
  const Call given = sum_of_two("aten::add.Tensor", floats(kVastSizes));
  const auto accept_given = [&](const Call& call) {
    return call == given ? Outcome{} : Outcome::failure(Status::Rejected, "no");
  };
  Generator generator(given.schema, Catalog::bundled(), {.values = true}, accept_given);
  generator.start_from({given});
  const auto choices = random_choices(1);
  for (int i = 0; i < 100; ++i)
    ASSERT_LE(largest_tensor(generator.next(*choices).call), kLargestDrawn);
}

TEST(Cap, KeepsOutTensorsToSizesThatACaseFileHolds) {
  for (const Dims& sizes : {Dims(kMaxRank + 1, 1), Dims{0, -2}}) {
    Generator generator(
        Catalog::bundled().at("aten::neg.out"), Catalog::bundled(), {}, [&](const Call& /*call*/) {
          return Outcome{.results = {TensorResult{.sizes = sizes, .strides = sizes}}};
        });
    const auto choices = random_choices(1);
    for (int i = 0; i < 50; ++i) {
      for_each_tensor(generator.next(*choices).call,
                      [&](const TensorSpec& tensor) { ASSERT_NE(tensor.sizes, sizes); });
    }
  }
}

TEST(Cap, KeepsPiledUpMutationsFromListingValues) {
  const DrawOptions options{.values = true};
  const Hints hints;
  const auto choices = random_choices(1);
  for (int pile = 0; pile < 30; ++pile) {
    Draw draw(*choices, options);
    Call call = sum_of_two("aten::add.Tensor", floats(pile % 2 == 0 ? kSizesAtCap : kVastSizes));
    for (int step = 0; step < 8; ++step) {
      const std::size_t how = draw.weighted({50, 15, 10, 10, 10, 5});
      if (how == 0) call = mutate_in_step(draw, std::move(call));
      if (how == 1) call = mutate_one_argument(draw, hints, std::move(call));
      if (how == 2) call = break_one_argument(draw, hints, std::move(call));
      if (how == 3) call = with_tie_loosened(draw, std::move(call));
      if (how == 4) call = repaired(draw, hints, std::move(call));
      if (how == 5) call = with_other_values(draw, std::move(call));
      ASSERT_LE(most_listed(call), kLargestDrawn);
    }
  }
}

TEST(Cap, KeepsTheShrinkerAndTheScalerFromListingAGivenCall) {
  // Few elements, far apart: reading them back would make the whole storage.
  TensorSpec sparse = floats({2, 2}, {0, std::int64_t{1} << 40});
  sparse.data = TensorSpec::Values(4, 1.0);
  for (const TensorSpec& tensor : {floats(kVastSizes), floats({4}, {1 << 22}), sparse}) {
    const Call call = sum_of_two("aten::add.Tensor", tensor);
    for (const Step& step : shrink_steps()) {
      for (const Call& smaller : step(call)) ASSERT_LE(most_listed(smaller), most_listed(call));
    }
  }
  const Call vast = sum_of_two("aten::add.Tensor", floats(kVastSizes));
  const Call small = scaled_down(vast, 600, [](const Call& /*call*/) { return Outcome{}; });
  EXPECT_LT(complexity(small), complexity(vast));
  EXPECT_EQ(most_listed(small), 0);
}

}  // namespace
}  // namespace conform
