#pragma once

#include "oracle/nn/windows.h"

namespace conform::oracle {

struct ConvolutionOptions {
  Dims stride;
  Dims padding;
  Dims dilation;
  bool transposed;
  Dims output_padding;
  int64_t groups;
};

/// The checked metadata of a convolution and of its gradients.
class ConvolutionPlan {
 public:
  ConvolutionPlan(const Tensor& input, const Tensor& weight, const ConvolutionOptions& options);

  const Dims& output_sizes() const { return output_sizes_; }
  int64_t output_channels() const;
  const std::vector<Slide>& slides() const { return slides_; }
  /// Without samples or channels no kernel runs.
  bool is_empty() const { return input_.sizes[0] == 0 || input_.sizes[1] == 0; }
  /// Whether the kernels are the general ones, for dilation or transposition.
  bool is_general() const;

  /// A result of these sizes, whose channels lie along `channel_dim`, in the kernels' layout.
  Tensor new_result(const Dims& sizes, int64_t channel_dim) const;

 private:
  void add_axis(const Slide& slide, int64_t size, int64_t output_padding);
  void require_work() const;
  bool uses_onednn() const;

  Tensor input_;
  Tensor weight_;
  ConvolutionOptions options_;
  std::vector<Slide> slides_;
  Dims output_sizes_;
};

}  // namespace conform::oracle
