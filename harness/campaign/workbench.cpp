#include "harness/campaign/workbench.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/worker/torch_sides.h"
#include "metaops/metaops.h"
#include "oracle/oracle.h"

namespace conform {

Workbench::Workbench() {
  add("metaops", [] { return make_metaops(); });
  add("oracle", [] { return make_oracle(); });
}

void Workbench::add(const std::string& name, Factory factory) {
  factories_[name] = std::move(factory);
}

void Workbench::add_torch(const WorkerSettings& settings) {
  supervisor_ = std::make_unique<Supervisor>(settings);
  const std::optional<TorchInfo>& torch = supervisor_->torch();
  if (!torch) {
    return do_without_torch(fmt::format(
        "{} has no PyTorch (name an interpreter that has with --python)", settings.python));
  }
  torch_catalog_ = std::make_unique<Catalog>(torch->operators);
  unavailable_ = torch->unavailable;
  for (const std::string& name : torch_side_names()) {
    if (!unavailable_.contains(name))
      add(name, [this, name] { return make_torch_side(name, *supervisor_); });
  }
}

void Workbench::do_without_torch(const std::string& reason) {
  why_no_torch_ = reason;
  for (const std::string& name : torch_side_names()) unavailable_[name] = reason;
}

std::optional<std::string> Workbench::torch_version() const {
  return torch_catalog_ ? std::optional(supervisor_->torch()->version) : std::nullopt;
}

void Workbench::revive() const {
  if (supervisor_) supervisor_->revive();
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
  std::vector<std::string> all = names();
  for (const std::string& other : torch_side_names()) {
    if (!has(other)) all.push_back(other);
  }
  throw InputError("unknown implementation '{}' (there are: {}){}", name, join(all, ", "),
                   suggestion(name, all));
}

Implementation& Sides::operator[](const std::string& name) {
  std::unique_ptr<Implementation>& side = made_[name];
  if (!side) side = workbench_.make(name);
  return *side;
}

}  // namespace conform
