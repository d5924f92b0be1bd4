#include "fuzz/fuzz.h"

#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <list>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "fuzz/libfuzzer.h"
#include "fuzz/turn.h"
#include "harness/worker/process.h"
#include "reports/journal.h"

namespace conform::fuzz {
namespace {

/// Each turn is a new process, so this is also what keeps memory level.
constexpr std::int64_t kMostCasesInATurn = 20'000;
/// A turn pays for two forks and for running its stored cases.
constexpr Seconds kShortestTurn{1};
constexpr Seconds kLongestTurn{4};
/// After the end of the run, for a turn to confirm and send its findings.
constexpr Seconds kGrace = Deadlines::kAfterTheRun + Seconds(1);
constexpr int kMostDeaths = 3;

/// A task and its share of the time. The one that has been charged least goes next, and time costs
/// less the more lately a task has added to the corpus.
struct Contender {
  const Task* task;
  TaskResult result;
  double charged = 0;
  double price = 1;
  int turns = 0;
  int deaths = 0;
  std::int64_t cases = 0;
  std::string suspect;
  bool is_available = true;
};

struct Unmap {
  void operator()(char* memory) const { munmap(memory, kLongestInput); }
};

struct RunningTurn {
  RunningTurn(Contender& contender, Order order, const Settings& settings,
              const Workbench& workbench)
      : contender(contender), process([&](Channel& parent) {
          order.board = {board.get(), kLongestInput};
          take_turn(order, settings, workbench, parent);
        }) {}

  Contender& contender;
  Clock::time_point start = Clock::now();
  std::unique_ptr<char, Unmap> board{static_cast<char*>(
      mmap(nullptr, kLongestInput, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))};
  Fork process;
};

class Tournament {
 public:
  Tournament(const std::vector<Task>& tasks, const Settings& settings, const Workbench& workbench,
             const OnResult& on_result)
      : settings_(settings), workbench_(workbench), on_result_(on_result) {
    for (const Task& task : tasks) {
      if (const auto reason = obstacle_to(task)) {
        on_result(skipped(task, *reason));
      } else {
        contenders_.push_back({&task, skipped(task, std::string(kNoTurn))});
      }
    }
    // If not all get a turn, another seed starts with others.
    std::ranges::sort(contenders_, {}, [&](const Contender& one) {
      return seed_of(*one.task, settings.check.seed);
    });
    if (const auto time = settings.check.time) {
      end_ = Clock::now() + *time;
      length_ = std::clamp(
          *time * settings.check.jobs / (4.0 * static_cast<double>(contenders_.size() + 1)),
          kShortestTurn, kLongestTurn);
    }
  }

  std::vector<std::string> run() && {
    for (start_turns(); !running_.empty(); start_turns()) wait_for_turns();
    for (Contender& contender : contenders_) {
      contender.result.summary.is_cut_short = is_interrupted();
      if (contender.turns == 0 || is_interrupted()) on_result_(contender.result);
    }
    if (!failure_.empty()) throw InputError("{}", failure_);
    return {notes_.begin(), notes_.end()};
  }

 private:
  void start_turns() {
    while (std::ssize(running_) < settings_.check.jobs && !must_stop(end_) && failure_.empty()) {
      const auto next = std::ranges::min_element(contenders_, {}, [](const Contender& one) {
        return std::pair(!one.is_available, one.charged);
      });
      if (next == contenders_.end() || !next->is_available) return;
      next->is_available = false;
      workbench_.revive();
      const Order order{*next->task,
                        next->result,
                        seed_of(*next->task, settings_.check.seed) + next->turns,
                        std::min(cases_left(*next), kMostCasesInATurn),
                        length_of_turn(*next),
                        end_,
                        next->turns == 0,
                        next->deaths > 0,
                        next->suspect};
      running_.emplace_back(*next, order, settings_, workbench_);
    }
  }

  /// Shorter than usual if not all would else get a first turn.
  std::optional<Seconds> length_of_turn(const Contender& contender) const {
    if (!end_ || contender.turns > 0) return length_;
    const auto waiting = std::ranges::count_if(
        contenders_, [](const Contender& one) { return one.turns == 0 && one.is_available; });
    const std::int64_t rounds = waiting / settings_.check.jobs + 1;
    return std::min<Seconds>(*length_, (*end_ - Clock::now()) / rounds);
  }

  std::int64_t cases_left(const Contender& contender) const {
    return settings_.only_minimizes ? 0
                                    : settings_.check.cases.value_or(INT64_MAX) - contender.cases;
  }

  void wait_for_turns() {
    std::vector<pollfd> waiting;
    for (RunningTurn& turn : running_) {
      if (is_interrupted()) turn.process.interrupt();
      waiting.push_back({turn.process.channel().descriptor(), POLLIN, 0});
    }
    poll(waiting.data(), waiting.size(), 100);
    const bool is_overdue = end_ && Clock::now() > *end_ + kGrace;
    auto state = waiting.begin();
    running_.remove_if([&](RunningTurn& turn) {
      if ((state++)->revents == 0 && !is_overdue) return false;
      conclude(turn);
      return true;
    });
  }

  void conclude(RunningTurn& turn) {
    Contender& contender = turn.contender;
    ++contender.turns;
    std::string report;
    std::string result;
    Channel& channel = turn.process.channel();
    if (channel.receive(report, Seconds(1)) == Channel::Read::Line &&
        channel.receive(result, kGrace) == Channel::Read::Line) {
      contender.result = JournalReader().read(result).value();
      take_report(contender, Report::parse(report));
    } else {
      take_death(contender, turn.process.end(), turn.board.get());
    }
    contender.charged += contender.price * Seconds(Clock::now() - turn.start).count();
    on_result_(contender.result);
  }

  void take_report(Contender& contender, const Report& report) {
    constexpr double kHighestPrice = 16;
    contender.price = report.gained > 0 ? 1 : std::min(2 * contender.price, kHighestPrice);
    contender.cases += report.cases;
    contender.suspect.clear();
    contender.is_available = !report.is_spent && cases_left(contender) > 0;
    for (const std::string& error : report.unreadable)
      notes_.insert("Left out of the corpus: " + error);
    if (!report.failure.empty()) failure_ = report.failure;
  }

  void take_death(Contender& contender, const std::string& how, std::string last_case) {
    contender.suspect = std::move(last_case);
    contender.is_available = ++contender.deaths < kMostDeaths;
    notes_.insert(fmt::format("A turn at {} on {} and {} {}. {}", contender.task->schema->name,
                              contender.task->pair.subject, contender.task->pair.reference, how,
                              contender.is_available && !must_stop(end_)
                                  ? "Its cases were run again in child processes."
                                  : "It had no further turn."));
  }

  const Settings& settings_;
  const Workbench& workbench_;
  const OnResult& on_result_;
  Deadline end_;
  std::optional<Seconds> length_;
  std::vector<Contender> contenders_;
  std::list<RunningTurn> running_;
  std::set<std::string> notes_;
  std::string failure_;
};

}  // namespace

std::vector<std::string> run(const std::vector<Task>& tasks, const Settings& settings,
                             const Workbench& workbench, const OnResult& on_result) {
  return Tournament(tasks, settings, workbench, on_result).run();
}

}  // namespace conform::fuzz
