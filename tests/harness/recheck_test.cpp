#include "harness/campaign/recheck.h"

#include <gtest/gtest.h>

#include "oracle/oracle.h"

namespace conform {
namespace {

/// The oracle, except that it ends its next `failures` calls with `status`.
class Unsteady final : public Implementation {
 public:
  Unsteady(std::string name, Status status, std::int64_t& failures)
      : name_(std::move(name)), status_(status), failures_(failures) {}

  std::string name() const override { return name_; }
  const Capabilities& capabilities() const override { return oracle_->capabilities(); }
  bool covers(const Schema& /*schema*/) const override { return true; }
  Outcome run(const Request& request) override {
    return failures_-- > 0 ? Outcome::failure(status_, "failed") : oracle_->run(request);
  }

 private:
  std::string name_;
  Status status_;
  std::int64_t& failures_;
  std::unique_ptr<Implementation> oracle_ = make_oracle();
};

TEST(Recheck, ADeathOfTheReferenceDoesNotPassForAFix) {
  std::int64_t refusals = 1'000'000;
  std::int64_t deaths = 0;
  Workbench workbench;
  workbench.add("a", [&] { return std::make_unique<Unsteady>("a", Status::Rejected, refusals); });
  workbench.add("b", [&] { return std::make_unique<Unsteady>("b", Status::Crashed, deaths); });
  const Task task{Catalog::bundled().at("aten::relu.default"), {"a", "b"}};
  const TaskResults earlier{{key_of(task), check({task}, {.cases = 5}, workbench)[0]}};
  const auto still_shown = [&] {
    std::size_t count = 0;
    recheck({task}, earlier, {}, workbench, Recheck::WithPassedCalls,
            [&](const TaskResult& result) { count = result.findings.size(); });
    return count;
  };

  deaths = 2;
  EXPECT_EQ(still_shown(), 1);
  refusals = 0;
  EXPECT_EQ(still_shown(), 0);
}

}  // namespace
}  // namespace conform
