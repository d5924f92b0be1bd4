#include "harness/generate/repair.h"

#include <algorithm>
#include <array>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/positions.h"

namespace conform {
namespace {

/// Plain, and of integers all zero, which is a valid index.
TensorSpec plain_tensor(DType dtype, const Dims& sizes) {
  TensorSpec tensor = TensorSpec::contiguous(dtype, sizes);
  if (is_integer(dtype)) tensor.data = TensorSpec::Fill{0};
  return tensor;
}

class Repair {
 public:
  Repair(Draw& draw, const Hints& hints, Call& call) : draw_(draw), hints_(hints), call_(call) {}

  void apply() {
    pick_targets();
    const auto if_hinted = [](const auto& hinted, int weight) {
      return hinted.empty() ? 8 : weight;
    };
    const bool is_about_a_size =
        std::ranges::any_of(std::array{"size", "shape", "length", "divisible", "multiple"},
                            [&](const char* word) { return hints_.mentions(word); });
    static constexpr void (Repair::* kMoves[])() = {
        &Repair::set_dtypes,   &Repair::set_ranks,  &Repair::set_one_size, &Repair::borrow_sizes,
        &Repair::equalise_all, &Repair::scale_size, &Repair::set_integer,  &Repair::set_layouts,
        &Repair::set_values,   &Repair::simplify,   &Repair::set_shapes,   &Repair::set_word,
        &Repair::set_positions};
    const std::size_t move = draw_.weighted(
        {if_hinted(hints_.dtypes, 50), if_hinted(hints_.ranks, is_about_a_size ? 25 : 40),
         if_hinted(hints_.numbers, is_about_a_size ? 50 : 16), 14, 14, 10,
         names_an_integer() ? 50 : if_hinted(hints_.numbers, 16), 5, 4, 22,
         hints_.shapes.empty() ? 0 : 50,
         words().empty()          ? 0
         : hints_.options.empty() ? 10
                                  : 80,
         draw_.options().is_custom ? 14 : 2});
    (this->*kMoves[move])();
  }

 private:
  void pick_targets() {
    std::vector<TensorSpec*> all;
    bool follows_a_named_one = false;
    for (const auto& slot : call_.tensors()) {
      all.push_back(slot.spec);
      // Arguments that go together stand together, as `cos` and `sin` do.
      const bool is_named = hints_.mentions(slot.parameter->name);
      if (is_named || (follows_a_named_one && draw_.chance(30))) targets_.push_back(slot.spec);
      follows_a_named_one = is_named;
    }
    if (targets_.empty() || draw_.chance(15)) targets_ = all;
    if (targets_.empty()) return;
    const std::size_t how = draw_.weighted({45, 30, 25});
    TensorSpec* one = draw_.pick(targets_);
    std::erase_if(targets_, [&](const TensorSpec* tensor) {
      return tensor != one && (how == 1 || (how == 2 && draw_.chance(50)));
    });
  }

  /// The same for all targets, or for each the next that was mentioned.
  template <typename T, typename Set>
  void set_each(const std::vector<T>& hinted, T otherwise, const Set& set) {
    const bool follows = !hinted.empty() && !draw_.chance(15);
    const bool is_in_order = follows && hinted.size() > 1 && draw_.chance(30);
    const T common = follows ? draw_.pick(hinted) : otherwise;
    for (std::size_t i = 0; i < targets_.size(); ++i)
      set(*targets_[i], is_in_order ? hinted[i % hinted.size()] : common);
  }

  void set_dtypes() {
    using enum DType;
    const DType usual =
        draw_.chance(35) && !targets_.empty()
            ? draw_.pick(call_.tensors()).spec->dtype
            : draw_.pick({Float32, Float32, Int64, Int32, Float16, BFloat16, Int8, UInt8, Bool});
    set_each(hints_.dtypes, usual, [&](TensorSpec& tensor, DType dtype) {
      if (!is_standard(dtype) && !draw_.options().all_dtypes) return;
      tensor.dtype = dtype;
      tensor.data = plain_tensor(dtype, {}).data;
    });
  }

  void set_ranks() {
    const std::int64_t size = draw_.chance(50) ? some_size() : 1;
    const bool starts_anew = draw_.chance(35);
    set_each(hints_.ranks, draw_.between(1, 4), [&](TensorSpec& tensor, std::int64_t rank) {
      Dims sizes = starts_anew ? Dims{} : tensor.sizes;
      sizes.resize(rank, size);
      tensor = plain_tensor(tensor.dtype, sizes);
    });
  }

  void set_shapes() {
    const Dims shape = draw_.pick(hints_.shapes);
    const std::int64_t free = draw_.chance(50) ? some_size() : draw_.size(1);
    for (TensorSpec* tensor : targets_) {
      Dims sizes = shape;
      for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
        if (sizes[dim] < 0)
          sizes[dim] = tensor->sizes.size() == sizes.size() ? tensor->sizes[dim] : free;
      }
      *tensor = plain_tensor(tensor->dtype, sizes);
    }
  }

  /// Those that the error names, if it names any.
  std::vector<Value*> words() {
    std::vector<Value*> all;
    std::vector<Value*> named;
    for_each_value(call_, [&](const Parameter& parameter, Value& value) {
      if (parameter.type.base != BaseType::String || !value.is<std::string>()) return;
      all.push_back(&value);
      if (hints_.mentions(parameter.name)) named.push_back(&value);
    });
    return named.empty() ? all : named;
  }

  void set_word() {
    const std::vector<std::string>& hinted = hints_.options.empty() ? hints_.words : hints_.options;
    if (hinted.empty()) return;
    Value* word = draw_.pick(words());
    *word = draw_.pick(hinted);
  }

  void set_positions() {
    if (targets_.empty() || draw_.chance(50)) {
      call_ = with_positions_anew(draw_, call_);
    } else {
      fill_with_positions(draw_, call_, *draw_.pick(targets_));
    }
  }

  void set_one_size() {
    // As in "size(1) must be 5".
    const bool names_dim = hints_.numbers.size() > 1 && draw_.chance(50);
    const Axis axis{names_dim ? hints_.numbers[0] : draw_.chance(40) ? -1 : draw_.between(-2, 3)};
    const std::int64_t size = names_dim && draw_.chance(60) ? hints_.numbers.back()
                              : draw_.chance(70)            ? wanted_number()
                                                            : some_size();
    change_size(axis, [&](std::int64_t /*old*/) { return size; });
  }

  void scale_size() {
    const Axis axis{draw_.chance(50) ? -1 : draw_.between(-2, 3)};
    const std::size_t how = draw_.weighted({40, 25, 20, 15});
    change_size(axis, [&](std::int64_t old) {
      const std::int64_t sizes[] = {2 * old, old / 2, old + 1, old * old};
      return sizes[how];
    });
  }

  /// Now and then along with every size that equals it, lest an earlier check fail again.
  template <typename Change>
  void change_size(Axis axis, const Change& change) {
    const bool takes_equals = draw_.chance(25);
    for (TensorSpec* tensor : targets_) {
      const auto dim = axis.in(tensor->rank());
      if (!dim || tensor->sizes[*dim] > kMaxSpelledOut) continue;
      const std::int64_t size = std::max<std::int64_t>(change(tensor->sizes[*dim]), 1);
      if (takes_equals) {
        call_ = draw_.chance(50)
                    ? with_size_replaced(call_, tensor->sizes[*dim], size, Follow::Nothing)
                    : with_axis_narrowed(call_, axis, tensor->sizes[*dim], 0, size);
        return;
      }
      *tensor = narrowed(*tensor, *dim, 0, size);
    }
  }

  /// A run of another tensor's sizes, as the whole shape or as its start or end.
  void borrow_sizes() {
    if (targets_.empty()) return;
    const Dims other = draw_.pick(call_.tensors()).spec->sizes;
    const std::int64_t rank = std::ssize(other);
    const std::int64_t length =
        draw_.chance(35) ? rank : draw_.between(std::min<std::int64_t>(rank, 1), rank);
    const auto first = other.begin() + draw_.pick({std::int64_t{0}, rank - length,
                                                   draw_.between(0, rank - length)});
    const std::size_t place = draw_.weighted({60, 20, 20});
    for (TensorSpec* tensor : targets_) {
      Dims sizes = place == 0 || tensor->rank() < length ? Dims(length) : tensor->sizes;
      std::copy_n(first, length, place == 2 ? sizes.end() - length : sizes.begin());
      *tensor = plain_tensor(tensor->dtype, sizes);
    }
  }

  /// Satisfies every equality between sizes at once.
  void equalise_all() {
    const std::int64_t size =
        draw_.chance(30) ? wanted_number() : draw_.pick({1, 1, 2, 2, 2, 4, 8});
    for (const auto& slot : call_.tensors())
      *slot.spec = plain_tensor(slot.spec->dtype, Dims(slot.spec->rank(), size));
    if (draw_.chance(50)) return;
    for_each_value(call_, [&](const Parameter& parameter, Value& value) {
      if (value.is<Scalar>() && role_of(parameter) == Role::Extent) value = size;
    });
  }

  bool names_an_integer() const {
    return std::ranges::any_of(call_.schema->arguments, [&](const Parameter& parameter) {
      return parameter.type.is_integer() && hints_.mentions(parameter.name);
    });
  }

  void set_integer() {
    std::vector<Value*> all;
    std::vector<Value*> named;
    for_each_value(call_, [&](const Parameter& parameter, Value& value) {
      if (!value.is<Scalar>() || !parameter.type.is_integer()) return;
      all.push_back(&value);
      if (hints_.mentions(parameter.name)) named.push_back(&value);
    });
    if (all.empty()) return;
    Value& value = *draw_.pick(named.empty() || draw_.chance(15) ? all : named);
    if (!named.empty() && !hints_.integers.empty() && draw_.chance(40)) {
      value = draw_.pick(hints_.integers);
      return;
    }
    if (draw_.chance(70)) {
      value = draw_.chance(65) ? wanted_number() : some_size();
      return;
    }
    // The other way round: a size that must be it, or a multiple of it.
    const std::int64_t number =
        std::clamp<std::int64_t>(value.as<Scalar>().to_int(), 1, kMaxSpelledOut);
    change_size({draw_.chance(50) ? -1 : draw_.between(-2, 3)},
                [&](std::int64_t /*old*/) { return number; });
  }

  void set_layouts() {
    const std::size_t how = draw_.weighted({60, 20, 20});
    for (TensorSpec* tensor : targets_) {
      Dims order = dimension_order(tensor->sizes, row_major_strides(tensor->sizes));
      if (how == 1) order = channels_last_order(tensor->rank());
      if (how == 2 && order.size() > 1) std::swap(order[0], order[1]);
      *tensor = with_layout(*tensor, strides_in_order(tensor->sizes, order));
    }
  }

  /// Zeros and ones are valid indices and counts, and a ramp is valid offsets.
  void set_values() {
    const std::int64_t kind = draw_.between(0, 2);
    for (TensorSpec* tensor : targets_) {
      if (tensor->numel() > kMaxSpelledOut) continue;
      TensorSpec::Values values;
      for (std::int64_t i = 0; i < tensor->numel(); ++i)
        values.push_back(nearest_element(tensor->dtype, kind == 2 ? i : kind));
      *tensor = with_plain_layout(*tensor);
      tensor->data = std::move(values);
    }
  }

  /// Takes back some of what earlier repairs did to no purpose.
  void simplify() {
    const int percent = draw_.pick({30, 60});
    const bool unifies = draw_.chance(40);
    for_each_value(call_, [&](const Parameter& parameter, Value& value) {
      if (value.is<Scalar>() && parameter.type.is_integer() && !draw_.chance(percent / 3))
        value = unit_integer(parameter);
      if (!value.is<TensorSpec>()) return;
      const auto& tensor = value.as<TensorSpec>();
      const DType dtype = unifies && is_operand(parameter, tensor) ? DType::Float32 : tensor.dtype;
      value = plain_tensor(dtype, draw_.chance(percent) ? Dims(tensor.rank(), 1) : tensor.sizes);
    });
  }

  /// The later a number is mentioned, the likelier it is what is wanted and not what names the
  /// place.
  std::int64_t wanted_number() {
    if (hints_.numbers.empty()) return draw_.pick({8, 16, 32, 64, 128});
    const std::int64_t last = std::ssize(hints_.numbers) - 1;
    return hints_.numbers[draw_.chance(50) ? draw_.between(0, last)
                                           : last - draw_.between(0, draw_.between(0, last))];
  }

  std::int64_t some_size() {
    const Dims sizes = distinct_sizes(call_);
    return sizes.empty() ? 2 : std::max<std::int64_t>(draw_.pick(sizes), 1);
  }

  Draw& draw_;
  const Hints& hints_;
  Call& call_;
  std::vector<TensorSpec*> targets_;
};

}  // namespace

std::int64_t unit_integer(const Parameter& parameter) {
  return role_of(parameter) == Role::Padding || role_of(parameter) == Role::Dimension ? 0 : 1;
}

Call with_unit_sizes(Draw& draw, const Hints& hints, Call call) {
  const std::int64_t rank = draw.between(1, 5);
  const DType dtype = draw.dtype(DTypes::Wide);
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (value.is<TensorSpec>()) {
      const bool is_data = is_operand(parameter, value.as<TensorSpec>()) || draw.chance(60);
      const Dims sizes(parameter.name == "bias" || draw.chance(8) ? 1 : rank, 1);
      value = draw.tensor_between(is_data ? dtype : value.as<TensorSpec>().dtype, sizes, 0,
                                  is_data ? 1 : 0);
    } else if (value.is<Scalar>() && parameter.type.is_integer()) {
      value = unit_integer(parameter);
    }
  });
  return draw.chance(30) ? repaired(draw, hints, std::move(call)) : call;
}

Call repaired(Draw& draw, const Hints& hints, Call call) {
  do {
    Repair(draw, hints, call).apply();
  } while (draw.chance(40) && largest_tensor(call) <= kMaxAllocated);
  return call;
}

}  // namespace conform
