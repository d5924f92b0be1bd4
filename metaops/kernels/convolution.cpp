// Convolution, plain and transposed, and the folding of its columns back into an image.

#include <algorithm>

#include "metaops/kernels/families.h"
#include "metaops/refusal.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"
#include "metaops/rules/outputs.h"
#include "metaops/rules/window.h"

namespace conform::metaops {
namespace {

constexpr std::string_view kDependsOnOneDnn =
    "the layout depends on whether oneDNN takes the call, and so on the machine";

/// The arguments that the forward and the backward share, checked.
class Convolution {
 public:
  Convolution(Context& context, const TensorMeta& input, const TensorMeta& weight,
              const Sizes& stride, const Sizes& padding, const Sizes& dilation, bool transposed,
              const Sizes& output_padding, Size groups)
      : context_(context),
        input_(input),
        weight_(weight),
        transposed_(transposed),
        groups_(groups) {
    require_rank(context, weight, 3, 5);
    require_rank(context, input, weight.rank());
    const std::int64_t dims = weight.rank() - 2;
    windows_ =
        windows_of(context, dims, part(weight.sizes, 2, weight.rank()), stride, padding, dilation);
    output_padding_ = per_dimension(context, output_padding, dims);
    context.require(all_at_least(output_padding_, 0), "the output padding is negative");
    context.require(groups > 0, "the number of groups is not positive");
    context.require(weight.size(0) >= groups && weight.size(0) % groups == 0,
                    "the weight cannot be divided into the groups");
    context.require(input.size(1) == (transposed ? weight.size(0) : weight.size(1) * groups),
                    "the input has the wrong number of channels");
    context.require(all_at_least(part(weight.sizes, 2, weight.rank()), 1), "the kernel is empty");
    require_alike(context, {input, weight});
    is_skipped_ = context.guard(input.size(0) == 0 || input.size(1) == 0);
    if (is_skipped_) return;
    context.require(!input.is_empty(), "only the batch and the channels may be empty");
    context.require(!weight.is_empty(), "the weight is empty");
  }

  /// Without samples or channels, no kernel runs.
  bool is_skipped() const { return is_skipped_; }
  Size output_channels() const { return transposed_ ? weight_.size(1) * groups_ : weight_.size(0); }

  /// Only the plain kernel, neither transposed nor dilated, takes the narrow integers.
  DTypeSet forward_dtypes() const {
    return transposed_ || is_dilated() ? DTypeSet{kFloats, DType::Int64} : kReals;
  }
  DTypeSet backward_dtypes(const std::vector<bool>& output_mask) const {
    if (!transposed_ && is_dilated()) return {kFloats, DType::Int64};
    // The others run only when asked, and only the transposed 3-d one for the bias alone.
    const bool runs =
        output_mask[0] || output_mask[1] || (output_mask[2] && transposed_ && input_.rank() == 5);
    return runs ? kFloats : kAnyDType;
  }

  Sizes output_sizes() const {
    Sizes sizes{input_.size(0), context_.guard(input_.size(1) == 0) ? 0 : output_channels()};
    for (std::size_t dim = 0; dim < windows_.size(); ++dim) sizes.push_back(output_size(dim));
    return sizes;
  }

  /// A tensor in the layout that the kernels work in.
  TensorMeta allocate_result(const Sizes& sizes) const {
    if (is_skipped_ || !is_channels_last()) return allocate_as(context_, input_, sizes);
    DimOrder order = dim_order(input_.rank(), MemoryFormat::Contiguous);
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
    return allocate(context_, sizes, dense_strides(sizes, order), input_.dtype, input_.device);
  }

 private:
  bool is_dilated() const {
    Condition dilated = false;
    for (const Window& window : windows_) dilated = dilated || window.dilation != 1;
    return context_.guard(dilated);
  }

  Size output_size(std::size_t dim) const {
    const Window& window = windows_[dim];
    const Size size = input_.sizes[dim + 2];
    const Size extra = output_padding_[dim];
    const Size result =
        transposed_ ? (size - 1) * window.stride + window.span() - 2 * window.padding + extra
                    : window.positions(size);
    if (transposed_ && is_skipped_) return result;
    context_.require(!transposed_ || extra < max(window.stride, window.dilation),
                     "the output padding must be below the stride or the dilation");
    context_.require(result > 0, "the kernel does not fit the input");
    return result;
  }

  bool either_suggests(const TensorMeta& input, const TensorMeta& weight) const {
    return suggested_format(context_, input) != MemoryFormat::Contiguous ||
           suggested_format(context_, weight) != MemoryFormat::Contiguous;
  }

  /// PyTorch's own kernels run group by group, and fewer channels can change what strides suggest.
  bool one_group_differs(const TensorMeta& input, const TensorMeta& weight) const {
    if (input.rank() != 4 || context_.guard(groups_ == 1)) return false;
    const bool whole = either_suggests(input, weight);
    const MemoryFormat format = whole ? MemoryFormat::ChannelsLast : MemoryFormat::Contiguous;
    TensorMeta group = made_contiguous(context_, input, format);
    group.sizes[1] = group.sizes[1] / groups_;
    return either_suggests(made_contiguous(context_, group, format), weight) != whole;
  }

  bool is_channels_last() const {
    // A signal is made contiguous, and then taken as an image of one row.
    const bool is_signal = input_.rank() == 3;
    const TensorMeta input = is_signal ? as_one_row(made_contiguous(context_, input_)) : input_;
    const TensorMeta weight = is_signal ? as_one_row(weight_) : weight_;
    if (one_group_differs(input, weight)) decline(kDependsOnOneDnn);
    if (!either_suggests(input, weight)) return false;
    if (input.rank() == 4) {
      // The kernel asks again once both are in that format, where size-1 dimensions can hide it.
      return either_suggests(made_contiguous(context_, input, MemoryFormat::ChannelsLast),
                             made_contiguous(context_, weight, MemoryFormat::ChannelsLast));
    }
    if (input_.dtype == DType::Float32 || kHalves.has(input_.dtype)) {
      decline(kDependsOnOneDnn);
    }
    return false;
  }

  Context& context_;
  const TensorMeta& input_;
  const TensorMeta& weight_;
  bool transposed_;
  Size groups_;
  std::vector<Window> windows_;
  Sizes output_padding_;
  bool is_skipped_;
};

TensorMeta convolution(Context& context, const TensorMeta& input, const TensorMeta& weight,
                       const OptionalTensor& bias, const Sizes& stride, const Sizes& padding,
                       const Sizes& dilation, bool transposed, const Sizes& output_padding,
                       Size groups) {
  const Convolution convolution(context, input, weight, stride, padding, dilation, transposed,
                                output_padding, groups);
  require_alike(context, {input, bias});
  if (bias) require_sizes(context, *bias, {convolution.output_channels()});
  context.require(!weight.is_empty() || input.size(1) == 0, "the weight is empty");
  if (!convolution.is_skipped()) require_kernel(input.dtype, convolution.forward_dtypes());
  return convolution.allocate_result(convolution.output_sizes());
}

Outputs convolution_backward(Context& context, const TensorMeta& grad_output,
                             const TensorMeta& input, const TensorMeta& weight,
                             const std::optional<Sizes>& bias_sizes, const Sizes& stride,
                             const Sizes& padding, const Sizes& dilation, bool transposed,
                             const Sizes& output_padding, Size groups,
                             const std::vector<bool>& output_mask) {
  const Convolution convolution(context, input, weight, stride, padding, dilation, transposed,
                                output_padding, groups);
  context.require(transposed || equal(output_padding, Sizes(output_padding.size(), 0)),
                  "only a transposed convolution takes output padding");
  require_alike(context, {input, grad_output});
  require_sizes(context, grad_output, convolution.output_sizes());

  // The bias's gradient is a sum over the output, unless no kernel runs.
  const Sizes bias =
      convolution.is_skipped() && bias_sizes && output_mask.size() == 3 && output_mask[2]
          ? *bias_sizes
          : Sizes{convolution.output_channels()};
  const auto gradient = [&](const TensorMeta& of) {
    return convolution.is_skipped() ? allocate_like(context, of)
                                    : convolution.allocate_result(of.sizes);
  };
  Outputs gradients =
      masked(context, output_mask,
             {gradient(input), gradient(weight), allocate_as(context, weight, bias)});
  if (!convolution.is_skipped()) {
    require_kernel(input.dtype, convolution.backward_dtypes(output_mask));
  }
  return gradients;
}

TensorMeta col2im(Context& context, const TensorMeta& self, const Sizes& output_size,
                  const Sizes& kernel, const Sizes& dilation, const Sizes& padding,
                  const Sizes& stride) {
  for (const Sizes* list : {&output_size, &kernel, &dilation, &padding, &stride}) {
    context.require(list->size() == 2, "each list needs two values");
  }
  context.require(all_at_least(kernel, 1), "the kernel is empty");
  const std::vector<Window> windows = windows_of(context, 2, kernel, stride, padding, dilation);
  const Size columns = image_sizes(context, self, 1)[0];
  const Sizes blocks{windows[0].positions(output_size[0]), windows[1].positions(output_size[1])};
  context.require(all_at_least(blocks, 1) && product(blocks) == columns,
                  "there must be a column for each position of the window");
  context.require(self.size(-2) % product(kernel) == 0, "a column must hold whole kernels");
  context.require(all_at_least(output_size, 1), "the image is empty");
  require_kernel(self.dtype, {kInexact, DType::Bool});
  const Sizes image{self.size(-2) / product(kernel), output_size[0], output_size[1]};
  return allocate_as(context, self, concatenate(part(self.sizes, 0, self.rank() - 2), image));
}

}  // namespace

void add_convolution(KernelTable& table) {
  table.set("convolution", convolution);
  table.set("convolution_backward", convolution_backward);
  table.set("col2im", col2im);
}

}  // namespace conform::metaops
