#include <algorithm>

#include "oracle/numbers/statistics.h"
#include "oracle/numbers/sum.h"
#include "oracle/ops/ops.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

using OptionalDims = std::optional<Dims>;
using OptionalDType = std::optional<DType>;

/// The lanes of a tensor that each give one element of a result.
class Reduction {
 public:
  /// Without a list, every dimension is reduced.
  Reduction(const Tensor& self, const OptionalDims& dims, bool keepdim)
      : self_(self), dims_(dims ? wrap_dims(*dims, self.rank()) : all_dims(self.rank())) {
    for (int64_t dim = 0; dim < self.rank(); ++dim) {
      const bool is_reduced = has_dim(dims_, dim);
      if (is_reduced) length_ = element_count({length_, self.sizes[dim]});
      if (!is_reduced || keepdim) sizes_.push_back(is_reduced ? 1 : self.sizes[dim]);
    }
  }

  int64_t length() const { return length_; }

  /// `fold` takes a lane as a span of `T`, and gives a number.
  template <typename T, typename Fold>
  Tensor map(DType dtype, const Fold& fold) const {
    Tensor result = Tensor::empty(sizes_, dtype, self_.device);
    if (!self_.has_values() && self_.numel() > 0) return result;
    const std::vector<T> values = self_.with_dims_last(dims_).template values<T>();
    std::vector<decltype(fold(std::span(values)))> folded;
    for (int64_t lane = 0; lane < result.numel(); ++lane) {
      folded.push_back(fold(std::span(values).subspan(lane * length_, length_)));
    }
    result.write(std::move(folded));
    return result;
  }

 private:
  Tensor self_;
  Dims dims_;
  Dims sizes_;
  int64_t length_ = 1;
};

/// Most operators read an empty list as all dimensions.
OptionalDims all_if_empty(const OptionalDims& dims) {
  return dims && dims->empty() ? std::nullopt : dims;
}

/// Sums and products of bools and integers are int64 unless told otherwise.
DType total_dtype(const Tensor& self, OptionalDType dtype) {
  return dtype.value_or(is_inexact(self.dtype) ? self.dtype : DType::Int64);
}

Tensor sum(const Tensor& self, const OptionalDims& dims, bool keepdim, OptionalDType asked) {
  const DType dtype = total_dtype(self, asked);
  const Reduction lanes(self.to(dtype), all_if_empty(dims), keepdim);
  return with_number_type(dtype, [&]<typename T>() { return lanes.map<T>(dtype, sum_of<T>); });
}

Tensor mean(const Tensor& self, const OptionalDims& dims, bool keepdim, OptionalDType asked) {
  const DType dtype = asked.value_or(self.dtype);
  require(is_inexact(dtype), "a mean needs a floating or complex dtype");
  const Reduction lanes(self.to(dtype), all_if_empty(dims), keepdim);
  const auto average = [&]<typename T>(std::span<const T> lane) {
    return sum_of(lane) / T(static_cast<double>(lane.size()));
  };
  return is_complex(dtype) ? lanes.map<Complex>(dtype, average) : lanes.map<Real>(dtype, average);
}

Tensor prod(const Tensor& self, const OptionalDims& dims, bool keepdim, OptionalDType asked) {
  const DType dtype = total_dtype(self, asked);
  const Reduction lanes(self.to(dtype), dims, keepdim);
  return with_number_type(dtype, [&]<typename T>() {
    return lanes.map<T>(dtype, [&](std::span<const T> lane) { return product_of(lane, dtype); });
  });
}

Tensor var(const Tensor& self, const OptionalDims& dims, const std::optional<Scalar>& correction,
           bool keepdim) {
  require(is_inexact(self.dtype), "a variance needs a floating or complex dtype");
  require_fits(correction.value_or(1), DType::Float64);
  const Reduction lanes(self, all_if_empty(dims), keepdim);
  const double freedom = std::fmax(lanes.length() - correction.value_or(1).to_double(), 0);
  const auto variance = [&](std::span<const Real> lane) {
    return lane.empty() ? kNaN : squared_deviations(lane) / freedom;
  };
  if (!is_complex(self.dtype)) return lanes.map<Real>(self.dtype, variance);
  return lanes.map<Complex>(real_dtype(self.dtype), [&](std::span<const Complex> lane) {
    std::vector<Real> re;
    std::vector<Real> im;
    for (const Complex& sample : lane) {
      re.push_back(sample.re);
      im.push_back(sample.im);
    }
    return variance(re) + variance(im);
  });
}

Tensor any(const Tensor& self, const OptionalDims& dims, bool keepdim) {
  const DType dtype = self.dtype == DType::UInt8 ? DType::UInt8 : DType::Bool;
  return Reduction(self.to(DType::Bool), dims, keepdim).map<Int>(dtype, [](auto lane) {
    return truth(sum_of(lane));
  });
}

/// The first NaN if there is one, else the first element that no other is `Beyond`.
template <typename Beyond, typename T>
int64_t extreme_index(std::span<const T> lane) {
  int64_t best = 0;
  for (int64_t i = 0; i < std::ssize(lane) && !std::isnan(lane[best].value); ++i) {
    if (std::isnan(lane[i].value) || Beyond{}(lane[i].value, lane[best].value)) best = i;
  }
  return best;
}

/// The extreme of each lane, and its index.
template <typename Beyond>
Outputs extremes(const Tensor& self, const OptionalDims& dims, bool keepdim) {
  if (self.numel() > 0) require_kernel(self.dtype, kOrdered);
  const Reduction lanes(self, dims, keepdim);
  require(lanes.length() > 0, "there is no extreme of no elements");
  return with_ordered_type(self.dtype, [&]<typename T>() -> Outputs {
    const auto index = [](std::span<const T> lane) { return Int(extreme_index<Beyond>(lane)); };
    const auto value = [&](std::span<const T> lane) { return lane[index(lane).value]; };
    return {lanes.map<T>(self.dtype, value), lanes.map<T>(DType::Int64, index)};
  });
}

template <typename Beyond>
void add_extremes(Registry& registry, const char* values, const char* indices, const char* both) {
  registry.add(values, [](const Tensor& self, const Dims& dims, bool keepdim) {
    return extremes<Beyond>(self, all_if_empty(dims), keepdim).front();
  });
  registry.add(indices, [](const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
    require_kernel(self.dtype, kIntegers | kFloats);
    return extremes<Beyond>(self, dim ? OptionalDims(Dims{*dim}) : std::nullopt, keepdim).back();
  });
  registry.add(both, [](const Tensor& self, int64_t dim, bool keepdim) {
    require_kernel(self.dtype, kOrdered);
    return extremes<Beyond>(self, Dims{dim}, keepdim);
  });
}

Tensor cumsum(const Tensor& self, int64_t dim, OptionalDType asked) {
  const Dims along{wrap_dim(dim, self.rank())};
  Tensor result = Tensor::empty(self.sizes, total_dtype(self, asked), self.device);
  if (self.rank() > 0 && self.numel() > 0) require_kernel(result.dtype, kIntegers | kInexact);
  if (!self.has_values()) return result;
  const int64_t length = self.rank() == 0 ? 1 : self.size(dim);
  with_number_type(result.dtype, [&]<typename T>() {
    std::vector<T> values = self.to(result.dtype).with_dims_last(along).values<T>();
    Sum<T> running;
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      if (i % length == 0) running = {};
      running.add(values[i]);
      values[i] = running.total();
    }
    result.with_dims_last(along).write(std::move(values));
  });
  return result;
}

}  // namespace

void register_reductions(Registry& registry) {
  registry.add("sum.dim_IntList", sum);
  registry.add("mean.dim", mean);
  registry.add("mean.default", [](const Tensor& self, OptionalDType dtype) {
    return mean(self, std::nullopt, false, dtype);
  });
  registry.add("prod.default", [](const Tensor& self, OptionalDType dtype) {
    return prod(self, std::nullopt, false, dtype);
  });
  registry.add("prod.dim_int",
               [](const Tensor& self, int64_t dim, bool keepdim, OptionalDType dtype) {
                 return prod(self, Dims{dim}, keepdim, dtype);
               });
  registry.add("var.correction", var);
  registry.add("var.dim", [](const Tensor& self, const OptionalDims& dims, bool unbiased,
                             bool keepdim) { return var(self, dims, unbiased ? 1 : 0, keepdim); });
  registry.add("any.dims", any);
  registry.add("any.default", [](const Tensor& self) { return any(self, std::nullopt, false); });
  registry.add("any.dim", [](const Tensor& self, int64_t dim, bool keepdim) {
    return any(self, Dims{dim}, keepdim);
  });
  add_extremes<std::greater<>>(registry, "amax.default", "argmax.default", "max.dim");
  add_extremes<std::less<>>(registry, "amin.default", "argmin.default", "min.dim");
  registry.add("cumsum.default", cumsum);
}

}  // namespace conform::oracle
