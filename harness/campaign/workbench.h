#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "core/catalog.h"
#include "core/implementation.h"
#include "harness/worker/supervisor.h"

namespace conform {

/// The implementations and operators that a run can use.
class Workbench {
 public:
  using Factory = std::function<std::unique_ptr<Implementation>()>;

  /// With the built-in pair, and ATen as bundled.
  Workbench();

  /// Adds an implementation, or replaces the one of that name.
  void add(const std::string& name, Factory factory);
  /// Starts the worker, and adds its implementations and operators if it has PyTorch.
  void add_torch(const WorkerSettings& settings);
  /// Says why PyTorch's implementations are not there, for those who ask for one.
  void do_without_torch(const std::string& reason);

  const Catalog& catalog() const { return torch_catalog_ ? *torch_catalog_ : Catalog::bundled(); }
  std::optional<std::string> torch_version() const;
  /// Changes when any file does that PyTorch's interpreter has loaded.
  std::string torch_stamp() const { return torch_catalog_ ? supervisor_->torch()->stamp : ""; }
  /// Before this process forks: starts the worker again if it has died.
  void revive() const;
  /// Empty if PyTorch is there.
  const std::string& why_no_torch() const { return why_no_torch_; }

  std::vector<std::string> names() const;
  bool has(const std::string& name) const { return factories_.contains(name); }
  /// One that is unknown or cannot run here is an InputError that says which.
  std::unique_ptr<Implementation> make(const std::string& name) const;

 private:
  std::map<std::string, Factory> factories_;
  std::map<std::string, std::string> unavailable_;
  std::string why_no_torch_;
  std::unique_ptr<Supervisor> supervisor_;
  std::unique_ptr<Catalog> torch_catalog_;
};

/// One job's implementations, each made when first asked for.
class Sides {
 public:
  explicit Sides(const Workbench& workbench) : workbench_(workbench) {}
  Implementation& operator[](const std::string& name);
  const Workbench& workbench() const { return workbench_; }

 private:
  const Workbench& workbench_;
  std::map<std::string, std::unique_ptr<Implementation>> made_;
};

}  // namespace conform
