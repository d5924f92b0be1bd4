#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "core/catalog.h"
#include "core/implementation.h"
#include "core/json.h"
#include "core/run_results.h"
#include "harness/worker/supervisor.h"

namespace conform {

/// The implementations and operators that a run can use.
class Workbench {
 public:
  using Factory = std::function<std::unique_ptr<Implementation>()>;

  /// With the built-in pair, and ATen as bundled.
  Workbench();

  /// Adds an implementation in C++, or replaces the one of that name.
  void add(const std::string& name, Factory factory);
  /// Starts the worker, and adds its subjects and operators if it has PyTorch.
  void add_torch(const WorkerSettings& settings);
  /// Adds the subjects of a second interpreter, each as NAME@other.
  void add_other_torch(WorkerSettings settings);
  /// Starts the same implementations on the build that this one is set against, and `start_own`
  /// meanwhile.
  void add_baseline(WorkerSettings settings, const std::function<void()>& start_own);
  const Workbench* baseline() const { return baseline_.get(); }
  /// Says why PyTorch's implementations are not there, for those who ask for one.
  void do_without_torch(const std::string& reason);

  const Catalog& catalog() const { return torch() ? *torch()->catalog : Catalog::bundled(); }
  std::optional<std::string> torch_version() const;
  /// Adds what the interpreters say of themselves: versions, imported subjects and notes.
  void describe_in(RunResults& run) const;
  /// Changes when any file does that an interpreter has loaded.
  std::string torch_stamp() const;
  /// Before this process forks: starts the workers again that have died.
  void revive() const;
  /// Empty if PyTorch is there.
  const std::string& why_no_torch() const { return why_no_torch_; }

  /// Whether it is in C++, and so needs no interpreter.
  bool is_native(const std::string& name) const { return native_.contains(name); }
  std::vector<std::string> names() const;
  bool has(const std::string& name) const { return factories_.contains(name); }
  /// Whether its slow set-up, which also shows that it can run, has been done.
  bool is_prepared(const std::string& name) const { return has(name) && prepared_.contains(name); }
  /// One that is unknown or cannot run here is an InputError that says which.
  std::unique_ptr<Implementation> make(const std::string& name) const;

  /// Those in which it differs from the baseline, once they are known (worker/changes.py).
  Json changed_functions;

 private:
  const TorchInfo* torch() const;
  void add_interpreter(const WorkerSettings& settings, const std::string& suffix);

  std::map<std::string, Factory> factories_;
  std::set<std::string> native_;
  std::set<std::string> prepared_;
  std::map<std::string, std::string> unavailable_;
  std::string why_no_torch_;
  std::map<std::string, std::unique_ptr<Supervisor>> interpreters_;  ///< by suffix
  std::unique_ptr<Workbench> baseline_;
};

/// One job's implementations, each made when first asked for.
class Sides {
 public:
  explicit Sides(const Workbench& workbench) : workbench_(workbench) {}
  Implementation& operator[](const std::string& name);
  const Workbench& workbench() const { return workbench_; }
  /// Null if there is none.
  Sides* baseline();

 private:
  const Workbench& workbench_;
  std::map<std::string, std::unique_ptr<Implementation>> made_;
  std::unique_ptr<Sides> baseline_;
};

}  // namespace conform
