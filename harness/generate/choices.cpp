#include "harness/generate/choices.h"

#include <rapidcheck/Random.h>

#include <numeric>

namespace conform {
namespace {

// rc::gen::inRange would build a shrink tree for every draw, at many times the cost. Calls are
// shrunk whole instead (harness/shrink), so the engine alone is needed here.
class RandomChoices final : public Choices {
 public:
  explicit RandomChoices(std::uint64_t seed) : random_(seed) {}
  std::uint64_t below(std::uint64_t count) override { return random_.next() % count; }

 private:
  rc::Random random_;
};

}  // namespace

std::size_t Choices::weighted(std::initializer_list<int> weights) {
  std::int64_t ticket = between(0, std::accumulate(weights.begin(), weights.end(), 0) - 1);
  std::size_t index = 0;
  for (const int weight : weights) {
    ticket -= weight;
    if (ticket < 0) break;
    ++index;
  }
  return index;
}

std::unique_ptr<Choices> random_choices(std::uint64_t seed) {
  return std::make_unique<RandomChoices>(seed);
}

}  // namespace conform
