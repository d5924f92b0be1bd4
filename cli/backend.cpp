#include "cli/backend.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/worker/isolated.h"
#include "reports/assets.h"

namespace conform {
namespace {

class BackendSide final : public Implementation {
 public:
  explicit BackendSide(const Backend& backend)
      : backend_(backend),
        capabilities_{.holds_data = backend.computes_values,
                      .devices = Devices::CpuOnly,
                      .has_storage = backend.has_strides} {}

  std::string name() const override { return backend_.name; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& schema) const override {
    return backend_.kernels.contains(schema.name);
  }

  Outcome run(const Request& request) override {
    try {
      return {.results = backend_.kernels.at(request.call.op())(request.call)};
    } catch (const Unsupported& reason) {
      return Outcome::declined(Gap::Unsupported, reason.what());
    } catch (const std::bad_alloc& error) {
      return Outcome::declined(Gap::OutOfMemory, error.what());
    } catch (const std::exception& error) {
      return Outcome::failure(Status::Rejected, error.what());
    }
  }

 private:
  const Backend& backend_;
  Capabilities capabilities_;
};

}  // namespace

const TensorSpec& tensor_argument(const Call& call, std::string_view name) {
  const Value& value = call.resolve(call[name]);
  if (!value.is<TensorSpec>()) throw Unsupported(fmt::format("'{}' is not a tensor", name));
  return value.as<TensorSpec>();
}

TensorResult tensor_result(DType dtype, const Dims& sizes) {
  return {.dtype = dtype, .sizes = sizes, .strides = row_major_strides(sizes)};
}

TensorResult tensor_result(DType dtype, const Dims& sizes, const std::vector<Scalar>& values) {
  if (std::ssize(values) != element_count(sizes)) {
    throw std::length_error(
        fmt::format("{} values for the sizes {}", values.size(), to_string(sizes)));
  }
  TensorResult result = tensor_result(dtype, sizes);
  Elements& elements = result.elements.emplace();
  for (const Scalar& value : values) {
    const Scalar element = nearest_element(dtype, value);
    if (!is_inexact(dtype)) elements.integers.push_back(element.to_int());
    if (is_inexact(dtype)) elements.reals.push_back(element.to_double());
    if (is_complex(dtype)) elements.reals.push_back(element.to_complex().imag());
  }
  return result;
}

void add_backends(const std::vector<Backend>& backends, Options& options, Workbench& workbench) {
  options.has_backends = !backends.empty();
  const bool are_subjects = options.pairs.subjects.empty();
  const bool give_ops = options.ops.empty() && options.corpus.empty() && options.paths.empty();
  for (const Backend& backend : backends) {
    if (backend.name.empty() || workbench.has(backend.name) || backend.name.starts_with("torch-") ||
        std::ranges::count(bundled_subjects(), backend.name) > 0) {
      throw InputError("a back end needs a name of its own, not '{}'", backend.name);
    }
    workbench.add(backend.name, [&backend, limits = CallLimits(options.worker)] {
      return isolated(std::make_unique<BackendSide>(backend), limits);
    });
    const bool is_replay = options.command == Command::Replay || options.command == Command::Shrink;
    if (are_subjects && !is_replay && options.pairs.reference != backend.name)
      options.pairs.subjects.push_back(backend.name);
    for (const auto& [op, kernel] : backend.kernels) {
      // A misspelt name would else be a kernel that is never checked.
      if (op.starts_with("aten::") || !contains(op, "::")) Catalog::bundled().at(op);
      if (give_ops) options.ops.push_back(op);
    }
  }
}

}  // namespace conform
