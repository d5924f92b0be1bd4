#include "harness/campaign/workbench.h"

#include <future>

#include "core/error.h"
#include "core/text.h"
#include "harness/worker/python_side.h"
#include "metaops/metaops.h"
#include "oracle/oracle.h"
#include "reports/assets.h"

namespace conform {
namespace {

const std::string kOther = "@other";

}  // namespace

Workbench::Workbench() {
  add("metaops", [] { return make_metaops(); });
  add("oracle", [] { return make_oracle(); });
}

void Workbench::add(const std::string& name, Factory factory) {
  factories_[name] = std::move(factory);
  native_.insert(name);
}

void Workbench::add_interpreter(const WorkerSettings& settings, const std::string& suffix) {
  auto started = std::make_unique<Supervisor>(settings);
  if (!started->torch()) return;
  Supervisor& supervisor = *(interpreters_[suffix] = std::move(started));
  for (const PythonSubject& subject : supervisor.torch()->subjects) {
    const std::string name = subject.name + suffix;
    if (is_native(name)) throw InputError("a subject needs a name of its own, not '{}'", name);
    if (subject.obstacle.empty()) {
      factories_[name] = [name, &subject, &supervisor] {
        return make_python_side(name, subject, supervisor);
      };
    } else {
      unavailable_[name] = subject.obstacle;
    }
  }
}

void Workbench::add_torch(const WorkerSettings& settings) {
  add_interpreter(settings, "");
  prepared_ = {settings.sides.begin(), settings.sides.end()};
  if (torch() != nullptr) return;
  do_without_torch(fmt::format("{} has no PyTorch (name an interpreter that has with --python)",
                               settings.python));
}

void Workbench::add_other_torch(WorkerSettings settings) {
  settings.descriptor.reset();
  for (std::string& side : settings.sides)
    side.resize(side.ends_with(kOther) ? side.size() - kOther.size() : 0);
  add_interpreter(settings, kOther);
  if (!interpreters_.contains(kOther)) throw InputError("{} has no PyTorch", settings.python);
}

void Workbench::add_baseline(WorkerSettings settings, const std::function<void()>& start_own) {
  settings.descriptor.reset();
  settings.traces = false;
  baseline_ = std::make_unique<Workbench>();
  for (const std::string& name : native_) baseline_->add(name, factories_.at(name));
  auto started = std::async(std::launch::async, [&] { baseline_->add_torch(settings); });
  start_own();
  try {
    started.get();
    if (baseline_->torch() == nullptr) throw InputError("{} has no PyTorch", settings.python);
    for (const std::string& side : settings.sides) {
      if (has(side)) baseline_->make(side);
    }
  } catch (const InputError& error) {
    throw InputError("--baseline: {}", error.what());
  }
}

void Workbench::do_without_torch(const std::string& reason) {
  why_no_torch_ = reason;
  for (const std::string& name : bundled_subjects()) unavailable_[name] = reason;
}

const TorchInfo* Workbench::torch() const {
  return interpreters_.contains("") ? &*interpreters_.at("")->torch() : nullptr;
}

std::optional<std::string> Workbench::torch_version() const {
  return torch() != nullptr ? std::optional(torch()->version) : std::nullopt;
}

void Workbench::describe_in(RunResults& run) const {
  if (torch() != nullptr) run.environment = torch()->environment;
  if (baseline_) run.versions["torch@baseline"] = baseline_->torch()->version;
  for (const auto& [suffix, supervisor] : interpreters_) {
    run.versions["torch" + suffix] = supervisor->torch()->version;
    for (const PythonSubject& subject : supervisor->torch()->subjects) {
      if (!subject.note.empty()) run.note(subject.note);
      if (suffix.empty() && std::ranges::count(bundled_subjects(), subject.name) == 0)
        run.imported_subjects.push_back(subject.name);
    }
  }
}

std::string Workbench::torch_stamp() const {
  std::string stamp = baseline_ ? baseline_->torch_stamp() : "";
  for (const auto& [suffix, supervisor] : interpreters_) stamp += supervisor->torch()->stamp;
  return stamp;
}

void Workbench::revive() const {
  for (const auto& [suffix, supervisor] : interpreters_) supervisor->revive();
  if (baseline_) baseline_->revive();
}

std::vector<std::string> Workbench::names() const {
  std::vector<std::string> all;
  for (const auto& [name, factory] : factories_) all.push_back(name);
  return all;
}

std::unique_ptr<Implementation> Workbench::make(const std::string& name) const {
  if (has(name)) return factories_.at(name)();
  if (unavailable_.contains(name))
    throw InputError("{} cannot run: {}", name, unavailable_.at(name));
  if (name.ends_with(kOther) && !interpreters_.contains(kOther))
    throw InputError("{} needs --other-python", name);
  std::vector<std::string> all = names();
  for (const std::string& other : bundled_subjects()) {
    if (!has(other)) all.push_back(other);
  }
  throw InputError("unknown implementation '{}' (there are: {}){}", name, join(all, ", "),
                   suggestion(name, all));
}

Sides* Sides::baseline() {
  if (!baseline_ && workbench_.baseline() != nullptr)
    baseline_ = std::make_unique<Sides>(*workbench_.baseline());
  return baseline_.get();
}

Implementation& Sides::operator[](const std::string& name) {
  std::unique_ptr<Implementation>& side = made_[name];
  if (!side) side = workbench_.make(name);
  return *side;
}

}  // namespace conform
