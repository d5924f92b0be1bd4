#include <gtest/gtest.h>

#include "core/catalog.h"

namespace conform {
namespace {

TEST(FileNames, AreKnownByTheArgumentsName) {
  const auto is_refused = [](const std::string& name) {
    return reason_never_called(parse_schema("my::op(str " + name + ") -> ()")).has_value();
  };
  for (const char* name : {"fname", "outfile", "fileName", "outputPath", "folder", "paths", "dir2"})
    EXPECT_TRUE(is_refused(name)) << name;
  for (const char* name : {"direction", "profile", "profiles", "name"})
    EXPECT_FALSE(is_refused(name)) << name;
}

TEST(FileNames, AreWhatIsInTheWorkingFolderButNotForATen) {
  const auto call_of = [](const std::string& op) {
    return Call{std::make_shared<Schema>(parse_schema(op + "(str[] to) -> ()")),
                {Value(Value::List{"mean", "."})}};
  };
  EXPECT_TRUE(names_a_file(call_of("my::op")));
  EXPECT_FALSE(names_a_file(call_of("aten::op")));
}

}  // namespace
}  // namespace conform
