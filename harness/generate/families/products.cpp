#include <algorithm>
#include <cmath>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// The sizes of a product of matrices, of which at most one is large.
struct Extents {
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t inner;
  std::int64_t columns;
};

Extents draw_extents(Draw& draw) {
  Extents extents{batch_size(draw), draw.size(), inner_size(draw), draw.size()};
  if (extents.inner > 7) {
    extents.batch = std::min<std::int64_t>(extents.batch, 2);
    extents.rows = std::min<std::int64_t>(extents.rows, 3);
    extents.columns = std::min<std::int64_t>(extents.columns, 3);
  } else if (draw.chance(12)) {
    std::int64_t& outer = draw.chance(50) ? extents.rows : extents.columns;
    outer = draw.pick({8, 16, 17, 26, 33, 64});
  }
  return extents;
}

struct Factors {
  Dims left;
  Dims right;
  Dims result;
};

/// A product of the arguments `left` and `right`. If `self` is neither, it is added.
Family product(std::string_view left, std::string_view right, Factors (*sizes_of)(const Extents&)) {
  return [=](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(DTypes::Numeric)};
    const Factors sizes = sizes_of(draw_extents(draw));
    operands.set({left}, sizes.left);
    operands.set({right}, sizes.right);
    set_if_present(call, "out_dtype", draw.chance(50) ? DType::Float32 : operands.dtype);
    if (left == "self") return;
    const bool is_whole = call.schema->is_in_place();
    operands.set({"self"}, is_whole ? sizes.result : draw.broadcastable_to(sizes.result));
    // A factor of zero is special: what it multiplies is not read, even if it is NaN.
    for (const auto* factor : {"beta", "alpha"}) {
      if (draw.chance(55)) call[factor] = draw.chance(20) ? 0 : draw.scalar(operands.dtype);
    }
    if (is_floating(operands.dtype)) draw_flags(draw, call, {"use_gelu"});
  };
}

Factors matrices(const Extents& n) {
  return {{n.rows, n.inner}, {n.inner, n.columns}, {n.rows, n.columns}};
}

Factors summed_batches(const Extents& n) {
  return {{n.batch, n.rows, n.inner}, {n.batch, n.inner, n.columns}, {n.rows, n.columns}};
}

Factors batches(const Extents& n) {
  Factors sizes = summed_batches(n);
  sizes.result = joined({n.batch}, sizes.result);
  return sizes;
}

Factors matrix_and_vector(const Extents& n) { return {{n.rows, n.inner}, {n.inner}, {n.rows}}; }
Factors inner_product(const Extents& n) { return {{n.inner}, {n.inner}, {}}; }
Factors outer_product(const Extents& n) { return {{n.rows}, {n.columns}, {n.rows, n.columns}}; }

double norm_order(Draw& draw) { return draw.pick({2.0, 2.0, 1.0, 0.0, 0.5, 1.5, 3.0, HUGE_VAL}); }

/// The result of the forward pass, and its gradient.
void draw_saved_distances(const Operands& operands, std::string_view name, const Dims& sizes) {
  operands.set({"grad_output", "grad"}, sizes);
  operands.set_saved_between(name, sizes, 0.5, 4);
}

void cross_distances(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(mostly(draw, DTypes::Wide, DTypes::Floating))};
  Extents n = draw_extents(draw);
  // From 26 rows on, Euclidean distances go by way of a matrix product.
  if (n.inner < 8 && draw.chance(10)) {
    const std::int64_t count = draw.between(25, 26);
    (draw.chance(50) ? n.rows : n.columns) = count;
  }
  Dims batch(draw.pick({0, 0, 1, 1, 2}), n.batch);
  if (batch.size() > 1) batch[0] = draw.between(1, 2);
  const bool broadcasts_left = draw.chance(50);
  const Dims fewer = draw.broadcastable_to(batch);
  operands.set({"x1"}, joined(broadcasts_left ? fewer : batch, {n.rows, n.inner}));
  operands.set({"x2"}, joined(broadcasts_left ? batch : fewer, {n.columns, n.inner}));
  set_if_present(call, "p", norm_order(draw));
  set_if_present(call, "compute_mode", draw.pick<Value>({None{}, 0, 1, 2}));
  draw_saved_distances(operands, "cdist", joined(batch, {n.rows, n.columns}));
}

void pair_distances(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Wide)};
  const std::int64_t rows = draw.size();
  operands.set({"self"}, {rows, inner_size(draw)});
  make_mostly_plain(draw, call);
  call["p"] = norm_order(draw);
  draw_saved_distances(operands, "pdist", {rows * (rows - 1) / 2});
}

}  // namespace

void add_product_families(Families& families) {
  families.add({"mm"}, product("self", "mat2", matrices));
  families.add({"addmm", "_addmm_activation"}, product("mat1", "mat2", matrices));
  families.add({"bmm"}, product("self", "mat2", batches));
  families.add({"baddbmm"}, product("batch1", "batch2", batches));
  families.add({"addbmm"}, product("batch1", "batch2", summed_batches));
  families.add({"mv"}, product("self", "vec", matrix_and_vector));
  families.add({"addmv"}, product("mat", "vec", matrix_and_vector));
  families.add({"dot"}, product("self", "tensor", inner_product));
  families.add({"vdot"}, product("self", "other", inner_product));
  families.add({"addr"}, product("vec1", "vec2", outer_product));
  families.add({"cdist", "_cdist_forward", "_cdist_backward", "_euclidean_dist"}, cross_distances);
  families.add({"pdist", "_pdist_forward", "_pdist_backward"}, pair_distances);
}

}  // namespace conform
