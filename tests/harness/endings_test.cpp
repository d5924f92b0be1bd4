#include <gmock/gmock.h>

#include <thread>

#include "harness/calls.h"
#include "harness/campaign/check.h"
#include "harness/generate/choices.h"
#include "oracle/oracle.h"

namespace conform {
namespace {

/// The oracle, except that now and then it ends a call in any other way that a side can.
class Erratic final : public Implementation {
 public:
  Erratic(std::string name, std::uint64_t seed)
      : name_(std::move(name)), choices_(random_choices(seed)) {
    capabilities_.runs_ahead = choices_->chance(50);
  }

  std::string name() const override { return name_; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& /*schema*/) const override { return true; }
  Outcome run(const Request& request) override {
    if (choices_->chance(80)) return oracle_->run(request);
    const auto status = static_cast<Status>(choices_->between(0, 5));
    if (status != Status::Declined) return Outcome::failure(status, "by chance");
    return Outcome::declined(choices_->pick({Gap::NeedsData, Gap::OutOfMemory, Gap::BadWorker}),
                             "");
  }

 private:
  std::string name_;
  std::unique_ptr<Choices> choices_;
  std::unique_ptr<Implementation> oracle_ = make_oracle();
  Capabilities capabilities_{.holds_data = true, .gives_bounds = true, .keeps_state = true};
};

TEST(Endings, AddUpToTheCasesWhateverTheSidesDo) {
  Endings all;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Workbench workbench;
    workbench.add("a", [=] { return std::make_unique<Erratic>("a", seed); });
    workbench.add("b", [=] { return std::make_unique<Erratic>("b", seed + 100); });
    const char* op = seed % 2 == 0 ? "aten::add.out" : "aten::mm.default";
    const Task task{Catalog::bundled().at(op), {"a", "b"}};
    const TaskResult result = check({task}, {.seed = seed, .cases = 60}, workbench)[0];
    EXPECT_EQ(result.summary.cases, 60);
    EXPECT_EQ(result.summary.endings.total(), 60) << seed;
    EXPECT_EQ(result.summary.declined, result.summary.endings.without_verdict());
    EXPECT_EQ(result.summary.endings.mismatched > 0, !result.findings.empty());
    all.add(result.summary.endings);
  }
  EXPECT_THAT((Dims{all.agreed, all.mismatched, all.invalid}), testing::Each(testing::Gt(0)));
  EXPECT_GE(all.no_verdict.size(), 4);
}

TEST(Endings, CountTheGivenCasesThatTheTimeLeftOut) {
  class Slow final : public Implementation {
    std::string name() const override { return "slow"; }
    const Capabilities& capabilities() const override { return capabilities_; }
    bool covers(const Schema& /*schema*/) const override { return true; }
    Outcome run(const Request& /*request*/) override {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      return Outcome::failure(Status::Declined, "slowly");
    }
    Capabilities capabilities_;
  };
  Workbench workbench;
  workbench.add("slow", [] { return std::make_unique<Slow>(); });
  const Call call = call_of("aten::relu.default", {{"self", floats({2})}});
  const CheckSettings settings{.time = Seconds(0.25), .corpus = {call, call, call}};
  const OpSummary summary =
      check({{call.schema, {"slow", "oracle"}}}, settings, workbench)[0].summary;
  EXPECT_TRUE(summary.got_no_turn());
  EXPECT_EQ(summary.endings.total(), 3);
}

}  // namespace
}  // namespace conform
