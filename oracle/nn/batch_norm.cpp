#include "oracle/nn/lanes.h"
#include "oracle/nn/moments.h"
#include "oracle/nn/nn.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// For each channel.
struct Statistics {
  std::vector<Real> means;
  std::vector<Real> inverse_deviations;
};

struct BatchNorm {
  Tensor input;
  OptionalTensor weight;
  OptionalTensor bias;
  OptionalTensor running_mean;
  OptionalTensor running_var;
  bool training;
  double momentum;
  double eps;

  int64_t channels() const { return input.size(1); }
  /// Channel by channel.
  Tensor by_channel(const Tensor& tensor) const {
    Dims order = all_dims(input.rank());
    std::swap(order[0], order[1]);
    return tensor.permuted(order);
  }

  /// The input's format, if it and all the parameters are contiguous: PyTorch's fast path.
  std::optional<MemoryFormat> packed_format() const {
    for (const OptionalTensor& each : {weight, bias, running_mean, running_var}) {
      if (each && !each->is_contiguous()) return std::nullopt;
    }
    using enum MemoryFormat;
    for (const MemoryFormat format : {Contiguous, ChannelsLast, ChannelsLast3d}) {
      if (input.is_contiguous(format)) return format;
    }
    return std::nullopt;
  }

  /// PyTorch does this in the parameters' dtype, half precision included.
  void update(const OptionalTensor& running, std::vector<Real> observed) const {
    if (!running) return;
    const std::vector<Real> before = running->values<Real>();
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Real share = Real(momentum).in(running->dtype);
      observed[i] = share * observed[i] + (1.0 - share) * before[i];
    }
    running->write(observed);
  }

  /// PyTorch stores the statistics in the parameters' dtype, and divides for the variance in it.
  Statistics observe(const std::vector<Real>& samples, DType dtype) const {
    const int64_t count = input.numel() / channels();
    Statistics statistics;
    std::vector<Real> unbiased;
    for (int64_t channel = 0; channel < channels(); ++channel) {
      const Moments moments(lane_of(samples, channel, count));
      const Real mean = moments.mean.may_round_to(dtype);
      const Real deviations = moments.deviations.widened(count * mean.error * mean.error).in(dtype);
      statistics.means.push_back(mean);
      // PyTorch gives 0 where both the variance and eps are zero, which no bound here excludes.
      statistics.inverse_deviations.push_back(
          inverse_deviation(stored_in(deviations / count, dtype), eps).may_round_to(dtype));
      unbiased.push_back(stored_in(deviations / (count - 1.0), dtype));
    }
    update(running_mean, statistics.means);
    update(running_var, unbiased);
    return statistics;
  }

  /// Off its fast path, PyTorch takes the root in the parameters' dtype.
  Statistics recall(DType dtype) const {
    const bool is_packed = packed_format().has_value();
    Statistics statistics{running_mean->values<Real>(), running_var->values<Real>()};
    for (Real& each : statistics.inverse_deviations) {
      each = inverse_deviation(is_packed ? each : each.in(dtype), eps);
    }
    return statistics;
  }

  /// Off its fast path, PyTorch takes every step in the parameters' dtype.
  void write(const Tensor& output, const std::vector<Real>& samples, const Statistics& statistics,
             DType dtype) const {
    const bool is_packed = packed_format().has_value();
    const std::vector<Real> weights = values_or(weight, channels(), 1);
    const std::vector<Real> biases = values_or(bias, channels(), 0);
    std::vector<Real> values;
    for (int64_t i = 0; i < input.numel(); ++i) {
      const int64_t channel = i / (input.numel() / channels());
      const Real& mean = statistics.means[channel];
      const Real& rstd = statistics.inverse_deviations[channel];
      const Real value = normalized(samples[i], mean, rstd, weights[channel], biases[channel]);
      values.push_back(is_packed
                           ? value
                           : either(value, (samples[i].in(dtype)-mean) * rstd * weights[channel] +
                                               biases[channel]));
    }
    by_channel(output).write(values);
  }

  DType checked_parameter_dtype() const {
    require(input.rank() >= 2, "the input must be at least 2-d");
    const std::vector<OptionalTensor> parameters{weight, bias, running_mean, running_var};
    for (const OptionalTensor& parameter : parameters) {
      require(!parameter || parameter->sizes == Dims{channels()},
              "a parameter must have one entry for each channel");
    }
    require(training || running_mean, "without training, running statistics are needed");
    require(!training || input.numel() > 0, "training needs samples");
    require_kernel(input.dtype, kFloats);
    return parameter_dtype(input, parameters);
  }

  Outputs run() const {
    const DType dtype = checked_parameter_dtype();
    const Tensor output = input.empty_like(packed_format().value_or(input.suggested_format()));
    const Dims saved{training ? channels() : 0};
    const Tensor saved_mean = Tensor::empty(saved, dtype, input.device);
    const Tensor saved_rstd = Tensor::empty(saved, dtype, input.device);
    if (input.has_values() && input.numel() > 0) {
      const std::vector<Real> samples = by_channel(input).values<Real>();
      const Statistics statistics = training ? observe(samples, dtype) : recall(dtype);
      write(output, samples, statistics, dtype);
      saved_mean.write(statistics.means);
      saved_rstd.write(statistics.inverse_deviations);
    }
    return {output, saved_mean, saved_rstd};
  }
};

Outputs with_statistics(const Tensor& input, const OptionalTensor& weight,
                        const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                        bool training, double momentum, double eps) {
  return BatchNorm{input, weight, bias, mean, variance, training, momentum, eps}.run();
}

Outputs without_statistics(const Tensor& input, const OptionalTensor& weight,
                           const OptionalTensor& bias, bool training, double momentum, double eps) {
  return BatchNorm{input, weight, bias, {}, {}, training, momentum, eps}.run();
}

Outputs without_training(const Tensor& input, const OptionalTensor& weight,
                         const OptionalTensor& bias, const Tensor& mean, const Tensor& variance,
                         double momentum, double eps) {
  return with_statistics(input, weight, bias, mean, variance, false, momentum, eps);
}

}  // namespace

void register_batch_norm(Registry& registry) {
  registry.add("_native_batch_norm_legit.default", with_statistics);
  registry.add("_native_batch_norm_legit.no_stats", without_statistics);
  registry.add("_native_batch_norm_legit_no_training.default", without_training);
}

}  // namespace conform::oracle
