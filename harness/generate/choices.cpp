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

  /// A word of the engine's is enough for several small choices, and costs more than they do.
  std::uint64_t below(std::uint64_t count) override {
    constexpr std::uint64_t kSpare = 1 << 16;  // keeps the bias under one part in so many
    if (count > UINT32_MAX) return random_.next() % count;
    if (range_ / kSpare < count) {
      word_ = random_.next();
      range_ = UINT64_MAX;
    }
    const std::uint64_t choice = word_ % count;
    word_ /= count;
    range_ /= count;
    return choice;
  }

 private:
  rc::Random random_;
  std::uint64_t word_ = 0;
  std::uint64_t range_ = 0;  ///< `word_` is at most this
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

std::size_t Choices::weighted(const std::vector<double>& weights) {
  double ticket = fraction() * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t index = 0; index + 1 < weights.size(); ++index) {
    ticket -= weights[index];
    if (ticket < 0) return index;
  }
  return weights.size() - 1;
}

std::unique_ptr<Choices> random_choices(std::uint64_t seed) {
  return std::make_unique<RandomChoices>(seed);
}

}  // namespace conform
