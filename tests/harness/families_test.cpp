#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "harness/edit/call_edits.h"
#include "harness/generate/generator.h"
#include "harness/generate/outputs.h"
#include "metaops/metaops.h"

namespace conform {
namespace {

class SimplestChoices final : public Choices {
 public:
  std::uint64_t below(std::uint64_t /*count*/) override { return 0; }
};

const Family* family_of(const SchemaPtr& schema) { return Families::standard().find(*schema); }

/// The overloads that a generator hands to a family.
std::vector<SchemaPtr> overloads_with_family() {
  std::vector<SchemaPtr> schemas;
  for (const std::string& name : Catalog::bundled().names()) {
    const SchemaPtr schema = Catalog::bundled().at(name);
    if (family_of(schema) != nullptr && !functional_sibling(*schema, Catalog::bundled())) {
      schemas.push_back(schema);
    }
  }
  return schemas;
}

std::vector<Call> draw_calls(const SchemaPtr& schema, int count, const DrawOptions& options = {}) {
  const auto choices = random_choices(1);
  std::vector<Call> calls;
  for (int i = 0; i < count; ++i) {
    Draw draw(*choices, options);
    calls.push_back(draw_from_family(draw, *family_of(schema), schema));
  }
  return calls;
}

std::vector<Call> draw_calls(std::string_view op, const DrawOptions& options = {}) {
  return draw_calls(Catalog::bundled().at(qualified_name(op, Catalog::bundled())), 400, options);
}

const TensorSpec& tensor(const Call& call, std::string_view name) {
  return call[name].as<TensorSpec>();
}

TEST(Families, CoverCoreAten) {
  const std::vector<std::string> core = Catalog::bundled().names_tagged("core");
  EXPECT_EQ(core.size(), 193);
  for (const std::string& name : core) {
    EXPECT_NE(family_of(Catalog::bundled().at(name)), nullptr) << name;
  }
}

TEST(Families, MakeSmallCallsThatFitEverySchema) {
  for (const SchemaPtr& schema : overloads_with_family()) {
    SCOPED_TRACE(schema->name);
    for (const Call& call : draw_calls(schema, 30, {.all_dtypes = true})) {
      EXPECT_EQ(bind_arguments(schema, named_arguments(call)), call);
      EXPECT_LE(largest_tensor(call), 1 << 15);
    }
  }
}

// A tensor left to the guesser would not suit the others, so it means a misspelt name.
TEST(Families, SetEveryRequiredTensorWhenAllChoicesAreZero) {
  SimplestChoices choices;
  const DrawOptions options;
  for (const SchemaPtr& schema : overloads_with_family()) {
    Draw draw(choices, options);
    Call call = Call::with_defaults(schema);
    (*family_of(schema))(draw, call);
    for (const Parameter& parameter : schema->arguments) {
      const bool is_required = parameter.type.base == BaseType::Tensor && !parameter.type.optional;
      if (!is_required || parameter.is_out()) continue;
      EXPECT_FALSE(call[parameter.name].is<None>()) << schema->name << " " << parameter.name;
    }
    EXPECT_NO_THROW(draw_from_family(draw, *family_of(schema), schema)) << schema->name;
  }
}

TEST(Families, MostlyDrawCallsThatTheMetaKernelsAccept) {
  constexpr int kCount = 100;
  const auto metaops = make_metaops();
  for (const SchemaPtr& schema : overloads_with_family()) {
    if (!schema->has_tag("core") || schema->has_tag("data_dependent_output") ||
        schema->has_tag("dynamic_output_shape")) {
      continue;
    }
    const auto is_accepted = [&](const Call& call) { return metaops->run({call}).returned(); };
    EXPECT_GE(std::ranges::count_if(draw_calls(schema, kCount), is_accepted), 75) << schema->name;
  }
}

/// The kernel trusts these indices, and would write outside its gradient.
TEST(Families, KeepPoolingIndicesInsideTheImage) {
  for (const auto* op :
       {"max_pool2d_with_indices_backward.default", "adaptive_max_pool2d_backward.default",
        "fractional_max_pool2d_backward.default"}) {
    for (const Call& call : draw_calls(op)) {
      const Dims& sizes = tensor(call, "self").sizes;
      ASSERT_EQ(tensor(call, "indices").sizes, tensor(call, "grad_output").sizes) << op;
      for (const Scalar& index : tensor(call, "indices").elements()) {
        ASSERT_GE(index.to_int(), 0) << op;
        ASSERT_LT(index.to_int(), sizes.end()[-1] * sizes.end()[-2]) << op;
      }
    }
  }
}

TEST(Families, SaveTheMeansOfTheInput) {
  for (const Call& call : draw_calls("native_layer_norm_backward.default",
                                     {.values = true, .dtypes = {DType::Float64}})) {
    const TensorSpec::Values input = tensor(call, "input").elements();
    if (input.empty()) continue;
    const std::int64_t width = element_count(call["normalized_shape"].to_dims());
    double last_row = 0;
    for (std::int64_t i = 1; i <= width; ++i) last_row += input.end()[-i].to_double();
    EXPECT_NEAR(tensor(call, "mean").elements().back().to_double(), last_row / width, 1e-9);
  }
}

using Corner = bool (*)(const Call&);

void expect_reached(std::string_view op, const std::map<std::string, Corner>& corners) {
  const std::vector<Call> calls = draw_calls(op);
  for (const auto& [name, corner] : corners) {
    EXPECT_TRUE(std::ranges::any_of(calls, corner)) << op << " never has " << name;
  }
}

bool has_above(const Value& list, std::int64_t bound) {
  return std::ranges::any_of(list.to_dims(), [&](auto number) { return number > bound; });
}

bool has_index(const Call& call, bool (*is_wanted)(const TensorSpec&)) {
  return std::ranges::any_of(call["indices"].as<Value::List>(), [&](const Value& index) {
    return index.is<TensorSpec>() && is_wanted(index.as<TensorSpec>());
  });
}

bool is_mask(const TensorSpec& index) { return index.dtype == DType::Bool; }
bool is_int32(const TensorSpec& index) { return index.dtype == DType::Int32; }
bool counts_from_back(const TensorSpec& index) {
  return std::ranges::any_of(index.elements(), [](const Scalar& i) { return i.to_int() < 0; });
}

TEST(Families, ReachTheCornersOfReductionsAndProducts) {
  expect_reached(
      "sum.dim_IntList",
      {{"0-d", [](const Call& c) { return tensor(c, "self").rank() == 0; }},
       {"no elements", [](const Call& c) { return tensor(c, "self").numel() == 0; }},
       {"an empty list", [](const Call& c) { return c["dim"] == Value(Dims{}); }},
       {"no list", [](const Call& c) { return c["dim"] == Value(); }},
       {"a negative dim", [](const Call& c) { return c["dim"] == Value(Dims{-1}); }},
       {"keepdim", [](const Call& c) { return c["keepdim"] == Value(true); }},
       {"a dtype", [](const Call& c) { return c["dtype"] != Value(); }},
       {"a long sum", [](const Call& c) { return has_above(tensor(c, "self").sizes, 400); }}});
  expect_reached("addmm.default",
                 {{"a long sum", [](const Call& c) { return tensor(c, "mat1").sizes[1] > 400; }},
                  {"an empty sum", [](const Call& c) { return tensor(c, "mat1").sizes[1] == 0; }},
                  {"a row to add", [](const Call& c) { return tensor(c, "self").rank() == 1; }},
                  {"beta 0", [](const Call& c) { return c["beta"] == Value(0); }}});
}

TEST(Families, ReachTheCornersOfWindows) {
  expect_reached(
      "convolution.default",
      {{"groups", [](const Call& c) { return c["groups"] != Value(1); }},
       {"dilation", [](const Call& c) { return has_above(c["dilation"], 1); }},
       {"output padding", [](const Call& c) { return has_above(c["output_padding"], 0); }},
       {"no bias", [](const Call& c) { return c["bias"] == Value(); }},
       {"an empty batch", [](const Call& c) { return tensor(c, "input").sizes[0] == 0; }},
       {"three dimensions", [](const Call& c) { return tensor(c, "input").rank() == 5; }}});
  expect_reached(
      "max_pool2d_with_indices.default",
      {{"no batch", [](const Call& c) { return tensor(c, "self").rank() == 3; }},
       {"ceil_mode", [](const Call& c) { return c["ceil_mode"] == Value(true); }},
       {"no stride", [](const Call& c) { return c["stride"] == Value(Dims{}); }},
       {"one for two", [](const Call& c) { return c["kernel_size"] == Value(Dims{2}); }}});
  expect_reached("upsample_nearest2d.vec",
                 {{"sizes", [](const Call& c) { return c["output_size"] != Value(); }},
                  {"factors", [](const Call& c) { return c["scale_factors"] != Value(); }}});
}

TEST(Families, ReachEveryKindOfIndex) {
  expect_reached(
      "index.Tensor",
      {{"a mask", [](const Call& c) { return has_index(c, is_mask); }},
       {"int32", [](const Call& c) { return has_index(c, is_int32); }},
       {"a negative index", [](const Call& c) { return has_index(c, counts_from_back); }},
       {"None", [](const Call& c) { return c["indices"].as<Value::List>()[0] == Value(); }}});
}

bool has_wider_weight(const Call& call) {
  return call["weight"].is<TensorSpec>() &&
         tensor(call, "weight").dtype != tensor(call, "input").dtype;
}

TEST(Families, GiveAnActivationsGradientTheSizesAndDtypeOfWhatWasSaved) {
  for (const Call& call : draw_calls("hardtanh_backward.default")) {
    EXPECT_EQ(tensor(call, "grad_output").sizes, tensor(call, "self").sizes);
    EXPECT_EQ(tensor(call, "grad_output").dtype, tensor(call, "self").dtype);
    EXPECT_LT(call["min_val"].as<Scalar>().to_double(), call["max_val"].as<Scalar>().to_double());
  }
}

TEST(Families, ReachMixedPrecision) {
  for (const auto* op :
       {"native_batch_norm.default", "native_group_norm.default", "native_layer_norm.default"}) {
    expect_reached(op, {{"a wider weight", has_wider_weight}});
  }
}

}  // namespace
}  // namespace conform
