#include "oracle/nn/convolution_plan.h"

#include <algorithm>

#include "oracle/ops/views.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// A 1-d convolution runs as a 2-d one over a single row.
Layout as_image(const Tensor& tensor) { return tensor.rank() == 3 ? unsqueeze(tensor, 2) : tensor; }

MemoryFormat format_for(const Layout& input, const Layout& weight) {
  return std::max(input.suggested_format(), weight.suggested_format());
}

Layout made_contiguous(const Layout& layout, MemoryFormat format) {
  return layout.is_contiguous(format) ? layout : Layout::packed(layout.sizes, format);
}

Layout one_group(Layout layout, int64_t channel_dim, int64_t groups) {
  const MemoryFormat format = layout.suggested_format();
  layout.sizes[channel_dim] /= groups;
  return made_contiguous(layout, format);
}

}  // namespace

ConvolutionPlan::ConvolutionPlan(const Tensor& input, const Tensor& weight,
                                 const ConvolutionOptions& options)
    : input_(input), weight_(weight), options_(options) {
  common_device({input, weight});
  const int64_t axes = weight.rank() - 2;
  const int64_t groups = options.groups;
  require(axes > 0, "the weight must be at least 3-d");
  require(input.rank() == weight.rank(), "the input and the weight differ in rank");
  require(input.dtype == weight.dtype, "the input and the weight differ in dtype");
  require(groups > 0, "the number of groups is not positive");
  require(weight.sizes[0] >= groups && weight.sizes[0] % groups == 0,
          "the weight does not divide into the groups");
  require(input.sizes[1] ==
              (options.transposed ? weight.sizes[0] : checked_multiply(weight.sizes[1], groups)),
          "the input has the wrong number of channels");
  options_.output_padding = per_axis(options.output_padding, axes);
  output_sizes_ = {input.sizes[0], input.sizes[1] == 0 ? 0 : output_channels()};
  for (int64_t axis = 0; axis < axes; ++axis) {
    add_axis({weight.sizes[2 + axis], per_axis(options.stride, axes)[axis],
              per_axis(options.padding, axes)[axis], per_axis(options.dilation, axes)[axis]},
             input.sizes[2 + axis], options_.output_padding[axis]);
  }
  if (!is_empty()) require_work();
}

int64_t ConvolutionPlan::output_channels() const {
  return options_.transposed ? checked_multiply(weight_.sizes[1], options_.groups)
                             : weight_.sizes[0];
}

void ConvolutionPlan::add_axis(const Slide& slide, int64_t size, int64_t output_padding) {
  slide.require_valid();
  require(output_padding >= 0, "an output padding is negative");
  slides_.push_back(slide);
  if (!options_.transposed) {
    require(slide.room(size) >= 0, "the kernel does not fit the padded input");
    output_sizes_.push_back(slide.room(size) / slide.stride + 1);
    return;
  }
  require(is_empty() || output_padding < std::max(slide.stride, slide.dilation),
          "an output padding reaches both the stride and the dilation");
  const int64_t room = checked_add(checked_multiply(size - 1, slide.stride), output_padding);
  output_sizes_.push_back(checked_add(room, -slide.room(0)));
  require(output_sizes_.back() >= 0, "the padding takes more than the whole result");
}

void ConvolutionPlan::require_work() const {
  require(input_.rank() <= 5, "a convolution has at most three axes");
  require(input_.numel() > 0, "the input has no pixels");
  require(weight_.numel() > 0, "the weight is empty");
  require(element_count(output_sizes_) > 0, "the result has no pixels");
}

bool ConvolutionPlan::is_general() const {
  return options_.transposed || std::any_of(slides_.begin(), slides_.end(),
                                            [](const Slide& slide) { return slide.dilation > 1; });
}

/// Whether PyTorch, on one thread, hands the call to oneDNN. Its own kernels keep small
/// float32 ones, and half precision where the processor has no instructions for it.
bool ConvolutionPlan::uses_onednn() const {
  if (input_.dtype != DType::Float32 && !kHalves.contains(input_.dtype)) return false;
  bool has_steps = false;
  for (std::size_t axis = 0; axis < slides_.size(); ++axis) {
    if (options_.transposed && options_.output_padding[axis] >= slides_[axis].stride) return false;
    has_steps = has_steps || slides_[axis].stride > 1 || slides_[axis].dilation > 1;
  }
  if (input_.dtype != DType::Float32) decline("the result depends on the processor's instructions");
  const Dims image = as_image(input_).sizes;
  const Dims kernel = trailing(as_image(weight_).sizes, 2);
  const bool is_matrix_product = !has_steps && image[0] < 16 && kernel == Dims{1, 1};
  const bool is_small = options_.groups == 1 && image[0] == 1 &&
                        std::min(kernel[0], kernel[1]) <= 3 &&
                        element_count({image[1], image[2], image[3]}) <= 20480;
  return !is_matrix_product && !is_small;
}

Tensor ConvolutionPlan::new_result(const Dims& sizes, int64_t channel_dim) const {
  Tensor result = input_.new_empty(sizes);
  if (is_empty()) return result;
  Layout input = as_image(input_.rank() == 3 && !input_.is_contiguous()
                              ? input_.empty_like(MemoryFormat::Contiguous)
                              : input_);
  Layout weight = as_image(weight_);
  MemoryFormat format = format_for(input, weight);
  // With fewer channels, one group may look channels-last where the whole does not.
  if (format == MemoryFormat::Contiguous && (options_.groups == 1 || input.rank() > 4))
    return result;
  if (format == MemoryFormat::ChannelsLast3d && !uses_onednn()) return result;

  // The kernels look at their operands again, and sizes of 1 can hide the format from them.
  input = made_contiguous(input, format);
  weight = made_contiguous(weight, format);
  const Dims image_sizes = as_image(result).sizes;
  Layout layout = Layout::packed(image_sizes, format_for(input, weight));
  const int64_t groups = options_.groups;
  if (groups > 1) {
    Dims part = image_sizes;
    part[channel_dim] /= groups;
    format = format_for(one_group(input, 1, groups), one_group(weight, 0, groups));
    const Layout joined =
        Layout::packed(image_sizes, Layout::packed(part, format).suggested_format());
    if (joined.strides != layout.strides && !uses_onednn()) layout = joined;
  }
  result = Tensor::empty(layout, input_.dtype, input_.device);
  return sizes.size() == 3 ? select(result, 2, 0) : result;
}

}  // namespace conform::oracle
