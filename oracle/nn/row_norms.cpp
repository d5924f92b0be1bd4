#include "oracle/nn/choices.h"
#include "oracle/nn/moments.h"
#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

// The layer and group norms. Both normalize consecutive runs of the input's elements.

namespace conform::oracle {
namespace {

struct Rows {
  int64_t count;
  int64_t length;
  int64_t channels;  ///< the entries of a weight or a bias
  int64_t repeats;   ///< the consecutive elements that share one such entry

  int64_t channel_of(int64_t element) const { return element / repeats % channels; }
};

Rows layer_rows(const Tensor& input, const Dims& shape, const OptionalTensor& weight,
                const OptionalTensor& bias) {
  const int64_t axes = std::ssize(shape);
  require(axes > 0, "the normalized shape is empty");
  require(axes <= input.rank() && trailing(input.sizes, axes) == shape,
          "the input does not end in the normalized shape");
  require((!weight || weight->sizes == shape) && (!bias || bias->sizes == shape),
          "a parameter differs from the normalized shape");
  const int64_t length = checked_numel(shape);
  return {checked_numel(leading(input.sizes, axes)), length, length, 1};
}

Rows group_rows(const Tensor& input, int64_t samples, int64_t channels, int64_t pixels,
                int64_t groups) {
  require(groups > 0, "the number of groups is not positive");
  require(samples >= 0 && channels >= 0 && pixels >= 0, "a size is negative");
  require(channels % groups == 0, "the channels do not divide into the groups");
  require(checked_numel({samples, channels, pixels}) == input.numel(),
          "the sizes do not give the input's number of elements");
  return {checked_multiply(samples, groups), checked_multiply(channels / groups, pixels), channels,
          pixels};
}

/// With channels last, PyTorch takes the variance as the mean square less the squared mean. Each of
/// the two is at most Σx², and the second has the error of a sum twice over.
double cancellation_in_squares(std::span<const Real> samples) {
  double squares = 0;
  for (const Real& x : samples) squares += std::isnan(x.value) ? 0 : x.value * x.value;
  return 3 * accumulated_rounding(std::ssize(samples) + 2.0, samples.front().format) * squares;
}

Outputs normalize_rows(const Tensor& input, const OptionalTensor& weight,
                       const OptionalTensor& bias, double eps, const Rows& rows,
                       const Dims& statistics_sizes, MemoryFormat format) {
  const DType dtype = parameter_dtype(input, {weight, bias});
  const Tensor output = input.empty_like(format);
  const Tensor mean = Tensor::empty(statistics_sizes, dtype, input.device);
  const Tensor rstd = Tensor::empty(statistics_sizes, dtype, input.device);
  if (!input.has_values() || rows.count == 0) return {output, mean, rstd};

  const std::vector<Real> x = input.values<Real>();
  const std::vector<Real> weights = values_or(weight, rows.channels, 1);
  const std::vector<Real> biases = values_or(bias, rows.channels, 0);
  std::vector<Real> means(rows.count, Real::unknown());
  std::vector<Real> rstds(rows.count, kNaN);
  std::vector<Real> values;
  for (int64_t row = 0; row < rows.count && rows.length > 0; ++row) {
    const std::span<const Real> samples = lane_of(x, row, rows.length);
    Moments moments(samples);
    if (format != MemoryFormat::Contiguous)
      moments.deviations = moments.deviations.widened(cancellation_in_squares(samples));
    means[row] = moments.mean;
    rstds[row] = inverse_deviation(moments.deviations / rows.length, eps);
    for (int64_t i = row * rows.length; i < (row + 1) * rows.length; ++i) {
      const int64_t channel = rows.channel_of(i);
      values.push_back(normalized(x[i], means[row], rstds[row], weights[channel], biases[channel]));
    }
  }
  output.write(values);
  mean.write(means);
  rstd.write(rstds);
  return {output, mean, rstd};
}

Outputs layer_norm(const Tensor& input, const Dims& shape, const OptionalTensor& weight,
                   const OptionalTensor& bias, double eps) {
  const Rows rows = layer_rows(input, shape, weight, bias);
  require_kernel(input.dtype, kFloats);
  return normalize_rows(input, weight, bias, eps, rows,
                        with_plane(input.sizes, Dims(shape.size(), 1)), MemoryFormat::Contiguous);
}

Outputs group_norm(const Tensor& input, const OptionalTensor& weight, const OptionalTensor& bias,
                   int64_t samples, int64_t channels, int64_t pixels, int64_t groups, double eps) {
  require(channels > 0 && pixels > 0, "a group has no elements");
  const Rows rows = group_rows(input, samples, channels, pixels, groups);
  require((!weight || weight->sizes == Dims{channels}) && (!bias || bias->sizes == Dims{channels}),
          "a parameter must have one entry for each channel");
  if (samples > 0) require_kernel(input.dtype, kFloats);
  return normalize_rows(input, weight, bias, eps, rows, {samples, groups},
                        input.suggested_format());
}

/// The gradients, bounded in the expanded form that kernels use: it never takes x − mean, and so
/// loses more to cancellation than any other.
class RowGradients {
 public:
  RowGradients(const Rows& rows, const Tensor& grad_output, const Tensor& input, const Tensor& mean,
               const Tensor& rstd, const OptionalTensor& weight)
      : rows_(rows),
        above_(grad_output.values<Real>()),
        x_(input.values<Real>()),
        means_(mean.values<Real>()),
        rstds_(rstd.values<Real>()),
        weights_(values_or(weight, rows.channels, 1)) {
    for (std::vector<Real>* numbers : {&above_, &x_, &means_, &rstds_, &weights_}) {
      for (Real& number : *numbers) number = unknown_if_infinite(number);
    }
  }

  std::vector<Real> of_input() const {
    std::vector<Real> result;
    for (int64_t row = 0; row < rows_.count && rows_.length > 0; ++row) append(result, of_row(row));
    return result;
  }

  /// These two are added up over the rows in `accumulator`.
  std::vector<Real> of_weight(DType accumulator) const {
    std::vector<Sum<Real>> sums(rows_.channels);
    for (int64_t first = 0; first < std::ssize(x_); first += rows_.repeats) {
      sums[rows_.channel_of(first)].add(weight_share(first).in(accumulator));
    }
    return totals(sums);
  }

  std::vector<Real> of_bias(DType accumulator) const {
    std::vector<Sum<Real>> sums(rows_.channels);
    for (int64_t i = 0; i < std::ssize(x_); ++i) {
      sums[rows_.channel_of(i)].add(above_[i].in(accumulator));
    }
    return totals(sums);
  }

 private:
  /// That of the elements from `first` on that share one entry of the weight.
  Real weight_share(int64_t first) const {
    const Real& mean = means_[first / rows_.length];
    const Real& rstd = rstds_[first / rows_.length];
    Sum<Real> plain;
    Sum<Real> by_input;
    Sum<Real> by_output;
    for (int64_t i = first; i < first + rows_.repeats; ++i) {
      plain.add(above_[i]);
      by_input.add(above_[i] * x_[i]);
      by_output.add(above_[i] * (x_[i] * rstd - mean * rstd));
    }
    return either((by_input.total() - plain.total() * mean) * rstd, by_output.total());
  }

  std::vector<Real> of_row(int64_t row) const {
    const int64_t first = row * rows_.length;
    Sum<Real> plain;
    Sum<Real> by_input;
    for (int64_t i = first; i < first + rows_.length; ++i) {
      plain.add(above_[i] * weights_[rows_.channel_of(i)]);
      by_input.add(product_in_any_order(above_[i], weights_[rows_.channel_of(i)], x_[i]));
    }
    const Real& mean = means_[row];
    const Real& rstd = rstds_[row];
    const Real share = 1.0 / Real(rows_.length, 0, rstd.format);
    const Real slope = (plain.total() * mean - by_input.total()) * rstd * rstd * rstd * share;
    const Real shift = -slope * mean - plain.total() * rstd * share;
    std::vector<Real> result;
    for (int64_t i = first; i < first + rows_.length; ++i) {
      Sum<Real> sum;
      sum.add(product_in_any_order(above_[i], weights_[rows_.channel_of(i)], rstd));
      sum.add(slope * x_[i]);
      sum.add(shift);
      result.push_back(sum.total());
    }
    return result;
  }

  Rows rows_;
  std::vector<Real> above_;
  std::vector<Real> x_;
  std::vector<Real> means_;
  std::vector<Real> rstds_;
  std::vector<Real> weights_;
};

/// The arguments that the two backward operators share.
struct Backward {
  Tensor grad_output;
  Tensor input;
  Tensor mean;
  Tensor rstd;
  OptionalTensor weight;
  std::vector<bool> mask;

  /// Returns the dtype of the parameters.
  DType check(const Rows& rows) const {
    common_device({input, grad_output});
    require(mask.size() == 3, "the output mask must have three entries");
    require(grad_output.numel() == input.numel(), "the gradient has the wrong sizes");
    require(mean.numel() == rows.count && rstd.numel() == rows.count,
            "the statistics must have one entry for each row");
    if (rows.count > 0) require_kernel(input.dtype, kFloats);
    require(grad_output.dtype == input.dtype, "the gradient and the input differ in dtype");
    return parameter_dtype(input, {mean, rstd, weight});
  }

  Outputs gradients(const Rows& rows, MemoryFormat format, const Dims& parameter_sizes,
                    DType accumulator) const {
    const Tensor grad_input = input.empty_like(format);
    const Tensor grad_weight = mean.new_empty(parameter_sizes);
    const Tensor grad_bias = mean.new_empty(parameter_sizes);
    if (input.has_values()) {
      const RowGradients gradients(rows, grad_output, input, mean, rstd, weight);
      if (mask[0]) grad_input.write(gradients.of_input());
      if (mask[1]) grad_weight.write(gradients.of_weight(accumulator));
      if (mask[2]) grad_bias.write(gradients.of_bias(accumulator));
    }
    Outputs outputs{grad_input, grad_weight, grad_bias};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!mask[i]) outputs[i] = None{};
    }
    return outputs;
  }
};

Outputs layer_norm_backward(const Tensor& grad_output, const Tensor& input, const Dims& shape,
                            const Tensor& mean, const Tensor& rstd, const OptionalTensor& weight,
                            const OptionalTensor& bias, const std::vector<bool>& mask) {
  const Rows rows = layer_rows(input, shape, weight, bias);
  const Backward backward{grad_output, input, mean, rstd, weight, mask};
  const DType dtype = backward.check(rows);
  require((weight || !mask[1]) && (bias || !mask[2]), "an absent parameter has no gradient");
  require(weight || dtype == input.dtype || rows.count == 0,
          "float32 statistics need a float32 weight");
  if (mask[2]) common_device({input, bias});
  require(!mask[2] || bias->dtype == dtype, "the parameters differ in dtype");
  // PyTorch adds up the parameters' gradients in the input's dtype, half precision included.
  return backward.gradients(rows, MemoryFormat::Contiguous, shape, input.dtype);
}

Outputs group_norm_backward(const Tensor& grad_output, const Tensor& input, const Tensor& mean,
                            const Tensor& rstd, const OptionalTensor& weight, int64_t samples,
                            int64_t channels, int64_t pixels, int64_t groups,
                            const std::vector<bool>& mask) {
  const Rows rows = group_rows(input, samples, channels, pixels, groups);
  const Backward backward{grad_output, input, mean, rstd, weight, mask};
  const DType dtype = backward.check(rows);
  require(!weight || weight->numel() == channels,
          "a parameter must have one entry for each channel");
  require(weight || dtype == input.dtype || !(mask[1] || mask[2]),
          "float32 statistics need a float32 weight");
  return backward.gradients(rows, input.suggested_format(), {channels},
                            working_format(input.dtype));
}

}  // namespace

void register_row_norms(Registry& registry) {
  registry.add("native_layer_norm.default", layer_norm);
  registry.add("native_layer_norm_backward.default", layer_norm_backward);
  registry.add("native_group_norm.default", group_norm);
  registry.add("native_group_norm_backward.default", group_norm_backward);
}

}  // namespace conform::oracle
