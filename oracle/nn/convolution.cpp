#include <algorithm>
#include <array>

#include "oracle/nn/choices.h"
#include "oracle/nn/convolution_plan.h"
#include "oracle/nn/dot_products.h"
#include "oracle/nn/nn.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

// Windows slide over an "image", and a "response" has one pixel for each window. A convolution
// takes an image to its response, and a transposed one takes a response to an image.

namespace conform::oracle {
namespace {

template <typename T>
std::vector<T> transposed(std::span<const T> matrix, int64_t rows) {
  const int64_t columns = std::ssize(matrix) / rows;
  std::vector<T> result(matrix.size());
  for (int64_t i = 0; i < std::ssize(matrix); ++i) {
    result[i % columns * rows + i / columns] = matrix[i];
  }
  return result;
}

/// One of several parts of a long sum. PyTorch's own kernels add the parts up in the dtype, half
/// precision included; others make one sum, which is `parts` times as long.
Int as_part(const Int& number, int64_t /*parts*/, DType /*dtype*/) { return number; }
Real as_part(const Real& number, int64_t parts, DType dtype) {
  // An infinity hides finite terms, which may overflow the other way beside those of other parts.
  const Real part = parts > 1 ? unknown_if_infinite(number) : number;
  return part.widened(part.error * (parts - 1)).in(dtype);
}

/// A kernel may skip the padding, or multiply its zeros by infinities and NaNs.
Int padding_beside(const std::vector<Int>& /*factors*/) { return 0; }
Real padding_beside(const std::vector<Real>& factors) {
  const bool is_finite =
      std::all_of(factors.begin(), factors.end(), [](const Real& x) { return x.is_finite(); });
  return is_finite ? Real(0, 0, factors.front().format) : Real::unknown();
}

/// The three products of an image, a response and a weight, none of them empty. A "block" is one
/// group of channels in one sample.
template <typename T>
class Correlation {
 public:
  using Values = std::vector<T>;

  Correlation(const Dims& image, const Dims& response, const Tensor& weight, int64_t groups,
              const std::vector<Slide>& slides)
      : dtype_(weight.dtype),
        groups_(groups),
        blocks_(image[0] * groups),
        block_size_(element_count(image) / blocks_),
        filters_(weight.sizes[0] / groups),
        patch_(weight.numel() / weight.sizes[0]),
        windows_(element_count(trailing(response, std::ssize(slides)))) {
    require_affordable({blocks_, filters_, patch_, windows_});
    const int64_t axes = std::ssize(slides);
    const Windows windows(trailing(image, axes), slides, trailing(response, axes));
    for (int64_t window = 0; window < windows_; ++window) {
      const Dims taps = windows.at(window);
      for (int64_t channel = 0; channel < weight.sizes[1]; ++channel) {
        for (const int64_t tap : taps) {
          sources_.push_back(tap == kOutside ? tap : channel * windows.plane_size() + tap);
        }
      }
    }
    taps_ = patch_ / weight.sizes[1];
  }

  /// The bias may be empty, here and below.
  Values response(const Values& image, const Values& weight, const Values& bias) const {
    Values result;
    const T padding = padding_beside(weight);
    for (int64_t block = 0; block < blocks_; ++block) {
      Values start;
      for (int64_t i = 0; i < filters_ && !bias.empty(); ++i) {
        start.insert(start.end(), windows_, bias[block % groups_ * filters_ + i]);
      }
      append(result, dot_products<T>(dtype_, filters_of(weight, block),
                                     transposed<T>(patches(image, block, padding), windows_),
                                     {filters_, patch_, windows_}, start));
    }
    return result;
  }

  Values image(const Values& response, const Values& weight, const Values& bias) const {
    // A kernel may pad the response, and fill the gaps of a stride with zeros.
    Sum<T> start;
    start.add(padding_beside(weight));
    std::vector<Sum<T>> sums(blocks_ * block_size_, start);
    for (int64_t block = 0; block < blocks_; ++block) {
      const Values shares =
          dot_products<T>(dtype_, transposed(responses_of(response, block), filters_),
                          filters_of(weight, block), {windows_, filters_, patch_});
      for (std::size_t i = 0; i < shares.size(); ++i) {
        if (sources_[i] == kOutside) continue;
        sums[block * block_size_ + sources_[i]].add(as_part(shares[i], taps_, dtype_));
      }
    }
    const int64_t plane = block_size_ / (patch_ / taps_);
    for (int64_t i = 0; i < std::ssize(sums) && !bias.empty(); ++i) {
      sums[i].add(bias[i / plane % std::ssize(bias)]);
    }
    return totals(sums);
  }

  Values weight(const Values& image, const Values& response) const {
    std::vector<Sum<T>> sums(groups_ * filters_ * patch_);
    const T padding = padding_beside(response);
    for (int64_t block = 0; block < blocks_; ++block) {
      const Values shares =
          dot_products<T>(dtype_, responses_of(response, block), patches(image, block, padding),
                          {filters_, windows_, patch_});
      for (std::size_t i = 0; i < shares.size(); ++i) {
        sums[block % groups_ * shares.size() + i].add(
            as_part(shares[i], blocks_ / groups_, dtype_));
      }
    }
    return totals(sums);
  }

 private:
  std::span<const T> filters_of(const Values& weight, int64_t block) const {
    return lane_of(weight, block % groups_, filters_ * patch_);
  }
  std::span<const T> responses_of(const Values& response, int64_t block) const {
    return lane_of(response, block, filters_ * windows_);
  }
  /// A row for each window.
  Values patches(const Values& image, int64_t block, const T& padding) const {
    Values rows;
    for (const int64_t source : sources_) {
      rows.push_back(source == kOutside ? padding : image[block * block_size_ + source]);
    }
    return rows;
  }

  DType dtype_;
  int64_t groups_;
  int64_t blocks_;
  int64_t block_size_;  ///< of the image
  int64_t filters_;     ///< in a group
  int64_t patch_;       ///< the elements of a filter
  int64_t windows_;
  int64_t taps_ = 0;  ///< the elements of a filter in one channel
  Dims sources_;      ///< where each element of each patch lies in its block
};

template <typename T>
Correlation<T> correlation_of(const Tensor& input, const Tensor& weight,
                              const ConvolutionOptions& options, const ConvolutionPlan& plan) {
  const Dims& image = options.transposed ? plan.output_sizes() : input.sizes;
  const Dims& response = options.transposed ? input.sizes : plan.output_sizes();
  return {image, response, weight, options.groups, plan.slides()};
}

Tensor convolution(const Tensor& input, const Tensor& weight, const OptionalTensor& bias,
                   const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
                   const Dims& output_padding, int64_t groups) {
  const ConvolutionOptions options{stride, padding, dilation, transposed, output_padding, groups};
  const ConvolutionPlan plan(input, weight, options);
  common_device({input, bias});
  require(!bias || bias->sizes == Dims{plan.output_channels()}, "the bias has the wrong sizes");
  require(!bias || bias->dtype == input.dtype, "the input and the bias differ in dtype");
  require(weight.numel() > 0 || input.sizes[1] == 0, "the weight is empty");
  Tensor output = plan.new_result(plan.output_sizes(), 1);
  if (output.numel() == 0) return output;
  require_kernel(input.dtype, kFloats | (plan.is_general() ? DTypes{DType::Int64} : kIntegers));
  if (!input.has_values()) return output;
  with_ordered_type(input.dtype, [&]<typename T>() {
    const Correlation<T> correlation = correlation_of<T>(input, weight, options, plan);
    const auto forward = transposed ? &Correlation<T>::image : &Correlation<T>::response;
    output.write((correlation.*forward)(input.values<T>(), weight.values<T>(),
                                        bias ? bias->values<T>() : std::vector<T>()));
  });
  return output;
}

template <typename T>
std::vector<T> bias_gradient(const Tensor& grad_output, bool adds_samples_in_dtype) {
  const std::vector<T> gradients = grad_output.values<T>();
  const int64_t samples = grad_output.sizes[0];
  const int64_t channels = grad_output.sizes[1];
  const int64_t plane = grad_output.numel() / (samples * channels);
  const DType dtype = adds_samples_in_dtype ? grad_output.dtype : working_format(grad_output.dtype);
  std::vector<Sum<T>> sums(channels);
  for (int64_t i = 0; i < samples * channels; ++i) {
    sums[i % channels].add(as_part(sum_of(lane_of(gradients, i, plane)), samples, dtype));
  }
  std::vector<T> result = totals(sums);
  if constexpr (std::is_same_v<T, Real>) allow_flushing(result, samples * plane, grad_output.dtype);
  return result;
}

/// Those of the input, the weight and the bias, each where it is asked for.
using Gradients = std::array<OptionalTensor, 3>;

template <typename T>
void write_gradients(const Gradients& gradients, const Tensor& grad_output, const Tensor& input,
                     const Tensor& weight, const ConvolutionOptions& options,
                     const ConvolutionPlan& plan) {
  const Correlation<T> correlation = correlation_of<T>(input, weight, options, plan);
  const std::vector<T> above = grad_output.values<T>();
  const auto backward = options.transposed ? &Correlation<T>::response : &Correlation<T>::image;
  if (gradients[0]) gradients[0]->write((correlation.*backward)(above, weight.values<T>(), {}));
  if (gradients[1]) {
    const std::vector<T> below = input.values<T>();
    gradients[1]->write(options.transposed ? correlation.weight(above, below)
                                           : correlation.weight(below, above));
  }
  if (gradients[2]) gradients[2]->write(bias_gradient<T>(grad_output, plan.is_general()));
}

/// Most kernels leave the gradient of the bias to a plain sum, which takes any dtype.
void require_gradient_kernels(const Tensor& input, const ConvolutionPlan& plan, bool transposed,
                              const std::vector<bool>& mask) {
  if (plan.is_general() && !transposed) {
    require_kernel(input.dtype, kFloats | DTypes{DType::Int64});
  } else if (mask[0] || mask[1] || (mask[2] && transposed && input.rank() == 5)) {
    require_kernel(input.dtype, kFloats);
  } else if (!is_floating(input.dtype) && input.has_values()) {
    decline("the oracle does not sum a bias gradient of this dtype");
  }
}

Outputs convolution_backward(const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                             const std::optional<Dims>& bias_sizes, const Dims& stride,
                             const Dims& padding, const Dims& dilation, bool transposed,
                             const Dims& output_padding, int64_t groups,
                             const std::vector<bool>& mask) {
  const ConvolutionOptions options{stride, padding, dilation, transposed, output_padding, groups};
  const ConvolutionPlan plan(input, weight, options);
  common_device({input, grad_output});
  require(mask.size() == 3, "the output mask must have three entries");
  require(grad_output.sizes == plan.output_sizes(), "the gradient has the wrong sizes");
  require(grad_output.dtype == input.dtype, "the gradient and the input differ in dtype");
  require(transposed || output_padding == Dims(output_padding.size(), 0),
          "only a transposed convolution has an output padding");
  const bool is_empty = plan.is_empty();
  Gradients gradients;
  if (mask[0]) gradients[0] = is_empty ? input.empty_like() : plan.new_result(input.sizes, 1);
  if (mask[1]) gradients[1] = is_empty ? weight.empty_like() : plan.new_result(weight.sizes, 0);
  if (mask[2]) {
    gradients[2] =
        weight.new_empty(is_empty && bias_sizes ? *bias_sizes : Dims{plan.output_channels()});
  }
  if (!is_empty) require_gradient_kernels(input, plan, transposed, mask);
  Outputs outputs;
  for (const OptionalTensor& gradient : gradients) {
    if (gradient) gradient->fill(0);
    outputs.push_back(gradient ? Output(*gradient) : None{});
  }
  if (input.has_values() && grad_output.numel() > 0) {
    with_ordered_type(input.dtype, [&]<typename T>() {
      write_gradients<T>(gradients, grad_output, input, weight, options, plan);
    });
  }
  return outputs;
}

}  // namespace

void register_convolution(Registry& registry) {
  registry.add("convolution.default", convolution);
  registry.add("convolution_backward.default", convolution_backward);
}

}  // namespace conform::oracle
