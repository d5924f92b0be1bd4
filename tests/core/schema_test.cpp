#include "core/schema.h"

#include <gtest/gtest.h>

#include "core/catalog.h"
#include "core/error.h"

namespace conform {
namespace {

TEST(Schema, ReadsTypesDefaultsAndAnnotations) {
  const Schema schema = parse_schema(
      R"(lib::op(Tensor(a -> *) self, Tensor?[] indices, SymInt[2]? size=3, str mode="a, b", *, )"
      R"(ScalarType? dtype=4, float eps=1, Tensor(b!)[] out) -> (Tensor(a)[] parts, int))");
  EXPECT_EQ(schema.name, "lib::op.default");
  ASSERT_EQ(schema.arguments.size(), 7);
  EXPECT_EQ(schema.arguments[0].alias_set, "a");
  EXPECT_FALSE(schema.arguments[0].written);
  EXPECT_TRUE(schema.arguments[1].type.optional_elements);
  EXPECT_EQ(schema.arguments[2].default_value, Value(Dims{3, 3}));
  EXPECT_EQ(schema.arguments[3].default_value, Value("a, b"));
  EXPECT_EQ(schema.arguments[4].default_value, Value("int64"));
  EXPECT_EQ(schema.arguments[5].default_value, Value(1.0));
  EXPECT_TRUE(schema.arguments[6].is_out());
  ASSERT_EQ(schema.results.size(), 2);
  EXPECT_TRUE(schema.results[0].type.list);
}

TEST(Schema, RefusesOtherText) {
  EXPECT_THROW(parse_schema("aten::add"), InputError);
  EXPECT_THROW(parse_schema("aten::add(Tensor self"), InputError);
}

TEST(Catalog, ReadsEveryBundledSchema) {
  const Catalog& catalog = Catalog::bundled();
  for (const std::string& name : catalog.names()) EXPECT_EQ(catalog.at(name)->name, name);
  EXPECT_EQ(catalog.names_tagged("core").size(), 193);
}

TEST(Catalog, QualifiesEverySpelling) {
  const Catalog& catalog = Catalog::bundled();
  for (const char* spelling : {"rsub", "aten.rsub", "aten::rsub", "torch.ops.aten.rsub"}) {
    EXPECT_EQ(qualified_name(spelling, catalog), "aten::rsub");
  }
  EXPECT_EQ(qualified_name("rsub.Tensor", catalog), "aten::rsub.Tensor");
  EXPECT_EQ(catalog.suggest("aten::rsbu"), "; did you mean 'aten::rsub'?");
}

TEST(Catalog, AnOperatorThatTakesAFileIsNeverCalled) {
  EXPECT_TRUE(reason_never_called(parse_schema("my::dump(Tensor x, str log_path) -> ()")));
  EXPECT_FALSE(
      reason_never_called(parse_schema("my::sum(Tensor x, int[] path, str profile) -> Tensor")));
}

}  // namespace
}  // namespace conform
