// Properties of every kernel, on the calls recorded from PyTorch in the seed corpus.

#include "core/case_file.h"
#include "core/files.h"
#include "core/text.h"
#include "metaops/calls.h"

namespace conform::metaops {
namespace {

const std::vector<Call>& recorded_calls() {
  static const std::vector<Call> kCalls = [] {
    const auto metaops = make_metaops();
    const std::string corpus = read_text_file("corpus/seeds/aten.jsonl");
    std::vector<Call> calls;
    for (const std::string_view line : split(corpus, '\n')) {
      const CaseFile file = parse_case_file(line);
      const SchemaPtr schema = Catalog::bundled().find(file.op);
      if (schema && metaops->covers(*schema))
        calls.push_back(bind_arguments(schema, file.arguments));
    }
    return calls;
  }();
  return kCalls;
}

/// Sizes and SymInt arguments above 1 become `factor * size + shift`, so equal ones stay equal.
Call stretched(Call call, std::int64_t factor, std::int64_t shift) {
  const auto stretch = [&](std::int64_t size) { return size > 1 ? factor * size + shift : size; };
  for (const auto& slot : call.tensors()) {
    for (std::int64_t& size : slot.spec->sizes) size = stretch(size);
    slot.spec->strides = row_major_strides(slot.spec->sizes);
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.schema->arguments[i].type.base != BaseType::SymInt) continue;
    for_each_item(call.arguments[i], [&](Value& item) {
      if (item.is<Scalar>()) item = stretch(item.as<Scalar>().to_int());
    });
  }
  return call;
}

std::string summary(const Outcome& outcome) {
  std::string text = outcome.returned() ? "returned" : "refused";
  for (const Result& result : outcome.results) {
    if (const auto* tensor = std::get_if<TensorResult>(&result)) {
      text +=
          to_string(tensor->sizes) + to_string(tensor->strides) + std::to_string(tensor->offset);
    } else if (const auto* number = std::get_if<NumberResult>(&result); number && number->value) {
      text += to_python(*number->value);
    }
  }
  return text;
}

TEST(RecordedCalls, AreNotRefused) {
  const auto metaops = make_metaops();
  ASSERT_GT(recorded_calls().size(), 193);
  for (const Call& call : recorded_calls()) {
    const Outcome outcome = metaops->run({call});
    EXPECT_FALSE(outcome.refused()) << outcome.message << to_text(case_file_of(call));
  }
}

TEST(RecordedCalls, ExpressionsAgreeWithAFreshRunWhereGuardsHold) {
  const auto metaops = make_metaops();
  std::size_t admitted = 0;
  for (const Call& call : recorded_calls()) {
    const std::vector<Call> resized{call, stretched(call, 1, 1), stretched(call, 3, 0),
                                    stretched(call, 1 << 16, 0)};
    const Outcome traced = metaops->run({call, {"symbolic", true}, false, resized});
    for (std::size_t i = 0; i < traced.at_other_sizes.size(); ++i) {
      if (traced.at_other_sizes[i].status == Status::Declined) continue;
      ++admitted;
      EXPECT_EQ(summary(traced.at_other_sizes[i]), summary(metaops->run({resized[i]})))
          << to_text(case_file_of(resized[i]));
    }
  }
  EXPECT_GT(admitted, 3 * recorded_calls().size());
}

TEST(RecordedCalls, PinNoSize) {
  const auto metaops = make_metaops();
  for (const Call& call : recorded_calls()) {
    const Outcome traced = metaops->run({call, {"symbolic", true}});
    EXPECT_TRUE(traced.pinned.empty()) << traced.expressions << to_text(case_file_of(call));
  }
}

}  // namespace
}  // namespace conform::metaops
