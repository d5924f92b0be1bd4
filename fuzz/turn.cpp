#include "fuzz/turn.h"

#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "core/case_file.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "fuzz/features.h"
#include "fuzz/frontier.h"
#include "fuzz/libfuzzer.h"
#include "fuzz/shelf.h"
#include "harness/campaign/case_loop.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/triage/causes.h"
#include "harness/worker/isolated.h"
#include "reports/journal.h"

namespace conform::fuzz {
namespace {

std::unique_ptr<Implementation> make_side(const std::string& name, const Order& order,
                                          const Settings& settings, const Workbench& workbench) {
  if (!order.isolates || !workbench.is_native(name)) return workbench.make(name);
  return isolated(workbench.make(name), settings.limits);
}

bool has_allowed_dtypes(const Call& call, const std::vector<DType>& allowed) {
  return allowed.empty() || std::ranges::all_of(call.tensors(), [&](const auto& slot) {
           return !is_operand(*slot.parameter, *slot.spec) ||
                  std::ranges::count(allowed, slot.spec->dtype) > 0;
         });
}

class Turn final : public Target {
 public:
  Turn(const Order& order, const Settings& settings, const Workbench& workbench, Channel& parent)
      : order_(order),
        settings_(settings),
        parent_(parent),
        sides_(workbench),
        subject_(make_side(order.task.pair.subject, order, settings, workbench)),
        reference_(make_side(order.task.pair.reference, order, settings, workbench)),
        loop_(order.task, *subject_, *reference_, Collector::Keep::Smallest,
              {.run = order.end, .share = order.length.value_or(Seconds())}),
        generator_(order.task.schema, workbench.catalog(),
                   draw_options(order.task, loop_.examiner, settings.check),
                   std::bind_front(&Examiner::ask_validity, &loop_.examiner),
                   std::bind_front(&Examiner::constants_in_source, &loop_.examiner)),
        choices_(random_choices(order.seed)),
        shelf_(settings.corpus, order.task, workbench.catalog(),
               settings.check.programs.most_calls > 1) {
    if (settings.check.programs.most_calls > 1) {
      programs_.emplace(order.task.schema, workbench.catalog(),
                        draw_options(order.task, loop_.examiner, settings.check),
                        settings.check.programs,
                        std::bind_front(&Examiner::ask_validity, &loop_.examiner));
    }
    loop_.set_against_baseline(sides_);
    loop_.collector.start_from(order.so_far.findings);
    if (order.is_first && !settings.only_minimizes) generator_.start_from(settings.check.corpus);
    queue_stored_cases();
  }

  std::string mutate(std::string_view parent) override {
    if (must_stop(order_.end) || loop_.tally.reason_to_stop() || !report_.failure.empty()) finish();
    is_stored_ = !waiting_.empty();
    if (is_stored_) {
      item_ = std::move(waiting_.back());
      waiting_.pop_back();
    } else {
      if (is_over()) finish();
      Drawn drawn = draw(parent);
      drawn.call = with_gradients(loop_.examiner, std::move(drawn.call));
      item_ = shelf_.item_for(std::move(drawn));
    }
    order_.board[item_.text.copy(order_.board.data(), order_.board.size() - 1)] = '\0';
    return item_.text;
  }

  std::vector<std::uint64_t> test() override {
    Features features;
    const auto observe = [&](const Case& one, Verdict& verdict) {
      if (!one.drawn.call.schema->program) frontier_.add(one.drawn, verdict, *choices_);
      add_native_branches(verdict.trail.branches);
      learn_from(one.drawn, verdict);
      features = features_of(one.drawn.call, verdict);
      update_shelf(features, verdict);
    };
    const Case one{
        .drawn = item_.drawn, .is_given = is_from_the_user(item_), .is_stored = is_stored_};
    // What a turn found before it died is found again among the stored cases.
    if (is_stored_ && !order_.is_first && order_.suspect.empty()) {
      loop_.run_again(one, observe);
    } else {
      loop_.run_one(one, observe);
    }
    report_.cases += is_stored_ ? 0 : 1;
    features.lasting.insert(features.lasting.end(), features.passing.begin(),
                            features.passing.end());
    return std::move(features.lasting);
  }

 private:
  void learn_from(const Drawn& drawn, const Verdict& verdict) {
    if (programs_) return programs_->observe(drawn.call, verdict.trail, verdict.compared);
    if (drawn.call.schema->program) return;
    if (is_stored_) return generator_.learn(drawn, verdict.on_validity(), verdict.subject_refused);
    generator_.observe(drawn, verdict.on_validity(), verdict.subject_refused);
  }

  bool is_from_the_user(const Shelf::Item& item) const {
    return is_stored_ && item.drawn.origin == Origin::Given;
  }

  /// The smallest come first, so that they are the ones to stay.
  void queue_stored_cases() {
    waiting_ = shelf_.load(report_.unreadable);
    std::erase_if(waiting_, [&](const Shelf::Item& item) {
      return !has_allowed_dtypes(item.drawn.call, settings_.check.dtypes);
    });
    for (const Call& call : settings_.check.corpus) {
      if (order_.is_first && call.op() == order_.task.schema->name)
        waiting_.push_back(shelf_.item_for({call, Origin::Given}));
    }
    std::ranges::sort(waiting_, std::greater(), [](const Shelf::Item& item) {
      return std::pair(item.text.size(), std::string_view(item.text));
    });
    if (auto suspect = read_call(order_.suspect))
      waiting_.push_back(shelf_.item_for({*suspect, Origin::OneChange}));
  }

  std::optional<Call> read_call(std::string_view text) const {
    if (!text.starts_with('{')) return std::nullopt;
    try {
      return bind_case(parse_case_file(text), sides_.workbench().catalog());
    } catch (const InputError&) {
      return std::nullopt;  // cut off at the longest input
    }
  }

  bool is_over() {
    if (!end_ && order_.length) {
      end_ = start_ + std::max<Seconds>(*order_.length, 3 * (Clock::now() - start_));
    }
    return settings_.only_minimizes || report_.cases >= order_.cases || must_stop(end_);
  }

  Drawn draw(std::string_view parent) {
    if (programs_) return programs_->next(*choices_);
    // A side that compiles must be kept on few signatures, which the generator sees to.
    const bool must_be_fresh = generator_.has_given_calls() || loop_.examiner.compiles();
    const std::size_t source = must_be_fresh ? 0 : choices_->weighted({35, 45, 20});
    if (const auto step = source == 1 ? frontier_.pick(*choices_) : std::nullopt) {
      return generator_.vary(*choices_, *step->parent, step->constant);
    }
    if (const auto call = source > 0 ? read_call(parent) : std::nullopt;
        call && !call->schema->program) {
      const auto constant = choices_->chance(25) ? frontier_.any_constant(*choices_) : std::nullopt;
      return generator_.vary(*choices_, {*call, Origin::OneChange}, constant);
    }
    return generator_.next(*choices_);
  }

  void update_shelf(const Features& features, const Verdict& verdict) {
    const std::size_t before = seen_.size();
    seen_.insert(features.lasting.begin(), features.lasting.end());
    // A case that could not show its worth this time may have it all the same.
    if (is_interrupted() || verdict.reference.status == Status::Declined) return;
    if (seen_.size() == before) return order_.isolates ? void() : shelf_.remove(item_);
    // Every later turn would pay for it.
    if (!item_.path.empty() ||
        (!settings_.only_minimizes && largest_tensor(item_.drawn.call) > kLargestDrawn))
      return;
    try {
      shelf_.put(item_);
      ++report_.gained;
    } catch (const InputError& error) {
      report_.failure = error.what();
    }
  }

  [[noreturn]] void finish() {
    loop_.tally.count_not_run(std::ranges::count_if(
        waiting_, [](const Shelf::Item& item) { return item.drawn.origin == Origin::Given; }));
    TaskResult own = loop_.result();
    // The findings have gone on from those of the earlier turns.
    TaskResult all{order_.so_far.summary, std::move(own.findings)};
    merge_task(all, {own.summary});
    all.summary.unconfirmed = own.summary.unconfirmed;
    parent_.send(dump_json(Json::array({report_.gained, loop_.tally.reason_to_stop().has_value(),
                                        report_.unreadable, report_.failure, report_.cases})));
    parent_.send(trim(journal_line(all)));
    _exit(0);
  }

  const Order& order_;
  const Settings& settings_;
  Channel& parent_;
  Clock::time_point start_ = Clock::now();
  Deadline end_;
  Sides sides_;  ///< for the baseline
  std::unique_ptr<Implementation> subject_;
  std::unique_ptr<Implementation> reference_;
  CaseLoop loop_;
  Generator generator_;
  std::optional<ProgramGenerator> programs_;
  std::unique_ptr<Choices> choices_;
  Shelf shelf_;
  Frontier frontier_;
  std::vector<Shelf::Item> waiting_;
  Shelf::Item item_;
  bool is_stored_ = false;

  std::unordered_set<std::uint64_t> seen_;
  Report report_;
};

}  // namespace

Report Report::parse(std::string_view line) {
  const Json json = Json::parse(line);
  return {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
}

void take_turn(const Order& order, const Settings& settings, const Workbench& workbench,
               Channel& parent) {
  // Only a hang in this very process comes to that, since children have limits of their own.
  const Seconds limit = 60 * settings.limits.time_limit;
  Turn turn(order, settings, workbench, parent);
  drive(turn, static_cast<std::uint32_t>(order.seed), limit);
}

}  // namespace conform::fuzz
