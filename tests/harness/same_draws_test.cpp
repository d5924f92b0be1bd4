#include <gmock/gmock.h>

#include "core/case_file.h"
#include "core/text.h"
#include "harness/generate/generator.h"

namespace conform {
namespace {

/// Stands in for a reference, so that no change to a kernel moves the digest.
Outcome by_the_text(const std::string& text) {
  return stable_hash(text) % 3 > 0 ? Outcome{}
                                   : Outcome::failure(Status::Rejected, "E: self must have size 4");
}

std::uint64_t digest_of_draws(const DrawOptions& options, std::size_t one_overload_in, int cases) {
  const auto text_of = [](const Call& call) { return to_text(case_file_of(call)); };
  const auto ask = [&](const Call& call) { return by_the_text(text_of(call)); };
  const auto choices = random_choices(1);
  std::uint64_t digest = 0;
  const std::vector<std::string>& names = Catalog::bundled().names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SchemaPtr schema = Catalog::bundled().at(names[i]);
    if (const Family* family = Families::standard().find(*schema);
        family != nullptr && !schema->has_out()) {
      for (int count = 0; count < 3; ++count) {
        Draw draw(*choices, options);
        digest = 31 * digest + stable_hash(text_of(draw_from_family(draw, *family, schema)));
      }
    }
    if (i % one_overload_in != 0 || inexpressible_argument(*schema)) continue;
    Generator generator(schema, Catalog::bundled(), options, ask);
    for (int count = 0; count < cases; ++count) {
      const Drawn drawn = generator.next(*choices);
      const std::string text = text_of(drawn.call);
      generator.observe(drawn, by_the_text(text), false);
      digest = 31 * digest + stable_hash(text);
    }
  }
  return digest;
}

// g++ and clang evaluate arguments in opposite orders, so two draws in one expression give them
// different cases. A change to a generator, the schemas or the seeds moves these digests too: renew
// them from this test's output under one compiler, and see that it then passes under the other.
TEST(Draws, AreTheSameUnderEveryCompiler) {
  EXPECT_EQ(digest_of_draws({.all_dtypes = true, .devices = true, .huge_sizes = true}, 40, 40),
            7918427081319768378U);
  EXPECT_EQ(
      digest_of_draws(
          {.values = true, .extreme_values = true, .cases_per_signature = 6, .for_compilers = true},
          150, 18),
      7107149696190709603U);
}

}  // namespace
}  // namespace conform
