#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// Sets `value`, which is a number or a tensor without dimensions, if the overload has it.
void draw_value(const Operands& operands) {
  if (!has(operands.call, "value")) return;
  if (type_of(operands.call, "value").base == BaseType::Tensor) return operands.set({"value"}, {});
  operands.call["value"] = operands.draw.scalar(operands.dtype);
}

/// Gathers and scatters: `index` holds a position along `dim` for each element that is moved.
Family along_dim(DTypes set, const std::vector<std::string>& reductions) {
  return [=](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(set)};
    const Dims shape = draw.shape(0, 5);
    const std::int64_t dim = draw.dim(std::ssize(shape));
    const std::int64_t size = size_at(shape, dim);
    Dims index = shape;
    for (std::int64_t& one : index) {
      if (draw.chance(25)) one = draw.between(std::min<std::int64_t>(one, 1), one);
    }
    if (size > 0 && draw.chance(60)) index = with_size_at(index, dim, draw.size());
    if (index.empty() && draw.chance(30)) index = {draw.size()};
    Dims source = index;
    if (draw.chance(30)) source = with_size_at(source, -1, size_at(source, -1) + 1);
    operands.set({"self"}, shape);
    operands.set({"src"}, source);
    draw_value(operands);
    call["dim"] = dim;
    call["index"] = indices_below(draw, index_dtype(draw), index, size);
    if (has(call, "reduce")) call["reduce"] = draw.pick(reductions);
    draw_flags(draw, call, {"include_self", "sparse_grad"});
  };
}

/// `index` lists whole slices along `dim`. Only some of these operators take int32.
Family by_slices(DTypes set, int percent_int32) {
  return [=](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(set)};
    const Dims shape = draw.shape(0, 5);
    const std::int64_t dim = draw.dim(std::ssize(shape));
    const std::int64_t size = size_at(shape, dim);
    const std::int64_t count = shape.empty() || size == 0 ? size : draw.size();
    const DType dtype = draw.chance(percent_int32) ? DType::Int32 : DType::Int64;
    const Dims index = count == 1 && draw.chance(35) ? Dims{} : Dims{count};
    operands.set({"self"}, shape);
    operands.set({"source"}, with_size_at(shape, dim, count));
    draw_value(operands);
    call["dim"] = dim;
    call["index"] = indices_below(draw, dtype, index, size);
    if (has(call, "alpha") && draw.chance(50)) call["alpha"] = draw.scalar(operands.dtype);
    set_if_present(call, "reduce", draw.pick({"prod", "mean", "amax", "amin"}));
    draw_flags(draw, call, {"include_self"});
  };
}

TensorSpec mask_with_count(Draw& draw, const Dims& sizes, std::int64_t count) {
  Dims values = draw.permutation(element_count(sizes));
  for (std::int64_t& value : values) value = value < count ? 1 : 0;
  return tensor_holding(draw, draw.chance(10) ? DType::UInt8 : DType::Bool, sizes, values);
}

/// A list of index tensors, masks and Nones, as `x[i, :, mask]` makes it.
class IndexList {
 public:
  IndexList(Draw& draw, const Dims& shape, bool with_masks) : draw_(draw), shape_(shape) {
    common_.resize(draw.pick({1, 1, 1, 2, 2, 0}));
    for (std::int64_t& size : common_) size = std::min<std::int64_t>(draw.size(), 4);
    const std::int64_t end = draw.between(1, std::ssize(shape));
    while (dim_ < end) {
      const bool needs_index = !first_ && dim_ + 1 == end;
      if (!needs_index && draw.chance(shape[dim_] == 0 ? 90 : 35)) {
        items_.emplace_back();
        kept_.push_back(shape[dim_++]);
      } else if (with_masks && draw.chance(22)) {
        add_mask(draw.between(1, end - dim_));
      } else {
        add_positions();
      }
    }
    kept_.insert(kept_.end(), shape.begin() + end, shape.end());
  }

  const Value::List& items() const { return items_; }

  /// The indices' own shape takes their place if they are adjacent, and else goes first.
  Dims result_sizes() const {
    Dims sizes = kept_;
    sizes.insert(sizes.begin() + (adjacent_ ? *first_ : 0), picked_.begin(), picked_.end());
    return sizes;
  }

 private:
  void add_positions() {
    if (!first_ && shape_[dim_] == 0) common_ = {0};
    const Dims sizes = draw_.broadcastable_to(common_);
    const auto size = static_cast<double>(shape_[dim_]);
    const double least = draw_.chance(40) ? -size : 0;
    add(draw_.tensor_between(index_dtype(draw_), sizes, least, size - 1), sizes, 1);
  }

  /// A mask stands for as many positions as it has true elements.
  void add_mask(std::int64_t rank) {
    const Dims sizes(shape_.begin() + dim_, shape_.begin() + dim_ + rank);
    const std::int64_t elements = element_count(sizes);
    if (!first_ || common_.empty()) common_ = {draw_.between(0, elements)};
    const std::int64_t count = common_.back() <= elements ? common_.back() : 1;
    add(mask_with_count(draw_, sizes, count), {count}, rank);
  }

  void add(TensorSpec index, const Dims& picks, std::int64_t dims_used) {
    if (!first_) first_ = std::ssize(kept_);
    adjacent_ = adjacent_ && *first_ == std::ssize(kept_);
    if (picks.size() > picked_.size())
      picked_.insert(picked_.begin(), picks.size() - picked_.size(), 1);
    for (std::int64_t back = -1; back >= -std::ssize(picks); --back) {
      if (picks.end()[back] != 1) picked_.end()[back] = picks.end()[back];
    }
    items_.emplace_back(std::move(index));
    dim_ += dims_used;
  }

  Draw& draw_;
  const Dims& shape_;
  Value::List items_;
  std::int64_t dim_ = 0;
  Dims common_;                        ///< every index broadcasts to this
  Dims picked_;                        ///< what the indices so far broadcast to together
  Dims kept_;                          ///< the sizes of the dimensions without an index
  std::optional<std::int64_t> first_;  ///< how many of those precede the first index
  bool adjacent_ = true;
};

Family advanced_indexing(bool with_masks) {
  return [with_masks](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype()};
    const Dims shape = draw.shape(1, 5);
    const IndexList indices(draw, shape, with_masks);
    operands.set({"self"}, shape);
    call["indices"] = indices.items();
    if (has(call, "values"))
      operands.set({"values"}, draw.broadcastable_to(indices.result_sizes()));
    draw_flags(draw, call, {"accumulate", "unsafe"});
  };
}

void masking(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype()};
  const Dims shape = draw.shape();
  const bool grows = !call.schema->is_in_place() && draw.chance(20);
  operands.set({"self"}, grows ? draw.broadcastable_to(shape) : shape);
  const TensorSpec mask =
      tensor_with_zeros(draw, DType::Bool, grows ? shape : draw.broadcastable_to(shape));
  call["mask"] = mask;
  draw_value(operands);
  if (!has(call, "source")) return;
  const std::int64_t copies = element_count(shape) / std::max<std::int64_t>(mask.numel(), 1);
  const std::int64_t needed = copies * std::ranges::count_if(mask.elements(), &Scalar::to_bool);
  operands.set({"source"}, draw.chance(50) ? Dims{needed + draw.pick({0, 0, 1, 5})} : shape);
}

}  // namespace

void add_indexing_families(Families& families) {
  families.add({"gather", "scatter", "scatter_add"}, along_dim(DTypes::Any, {"add", "multiply"}));
  families.add({"scatter_reduce"},
               along_dim(DTypes::Ordered, {"sum", "prod", "mean", "amax", "amin"}));
  families.add({"index_select", "index_add"}, by_slices(DTypes::Any, 25));
  families.add({"index_reduce"}, by_slices(DTypes::Real, 25));
  families.add({"index_copy", "index_fill"}, by_slices(DTypes::Any, 3));
  families.add({"index", "index_put", "_index_put_impl", "_unsafe_index_put"},
               advanced_indexing(/*with_masks=*/true));
  families.add({"_unsafe_index"}, advanced_indexing(/*with_masks=*/false));
  families.add({"masked_scatter", "masked_fill"}, masking);
}

}  // namespace conform
