#include "oracle/nn/nn.h"
#include "oracle/nn/windows.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

template <typename T>
void add_up_patches(const Tensor& output, const Tensor& self, const Windows& windows) {
  const std::vector<T> columns = self.values<T>();
  const int64_t count = windows.count();
  std::vector<Sum<T>> sums(output.numel());
  for (int64_t window = 0; window < count; ++window) {
    const Dims taps = windows.at(window);
    for (int64_t row = 0; row < self.numel() / count; ++row) {
      const int64_t pixel = taps[row % std::ssize(taps)];
      if (pixel == kOutside) continue;
      // Patches are added up in the dtype itself, half precision included.
      sums[row / std::ssize(taps) * windows.plane_size() + pixel].add(
          columns[row * count + window].in(self.dtype));
    }
  }
  output.write(totals(sums));
}

Tensor col2im(const Tensor& self, const Dims& plane, const Dims& kernel, const Dims& dilation,
              const Dims& padding, const Dims& stride) {
  for (const Dims* list : {&plane, &kernel, &dilation, &padding, &stride}) {
    require(list->size() == 2, "a list must have two entries");
  }
  require_planes(self, 1);
  std::vector<Slide> slides;
  Dims counts;
  for (const int64_t axis : {0, 1}) {
    const Slide slide{kernel[axis], stride[axis], padding[axis], dilation[axis]};
    slide.require_valid();
    require(plane[axis] > 0, "the result has no pixels");
    require(slide.room(plane[axis]) >= 0, "the kernel does not fit the padded result");
    slides.push_back(slide);
    counts.push_back(slide.room(plane[axis]) / slide.stride + 1);
  }
  const int64_t taps = checked_numel(kernel);
  require(self.size(-2) % taps == 0, "the columns are no multiple of the kernel's size");
  require(self.size(-1) == checked_numel(counts), "there must be one column for each window");
  Dims sizes = leading(self.sizes, 2);
  append(sizes, {self.size(-2) / taps, plane[0], plane[1]});
  Tensor output = self.new_empty(sizes);
  require_kernel(self.dtype, kBool | kInexact);
  if (!self.has_values() || output.numel() == 0) return output;
  with_number_type(self.dtype, [&]<typename T>() {
    add_up_patches<T>(output, self, Windows(plane, slides, counts));
  });
  return output;
}

}  // namespace

void register_folding(Registry& registry) { registry.add("col2im.default", col2im); }

}  // namespace conform::oracle
