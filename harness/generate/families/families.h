#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

/// Sets the arguments of a call so that they suit each other. It is handed a call of a functional
/// or in-place overload with the schema's defaults. A required argument that it leaves alone is
/// guessed from its name; `out` tensors, devices and repeated tensors are added afterwards.
using Family = std::function<void(Draw&, Call&)>;

class Families {
 public:
  static const Families& standard();

  /// An ATen name stands for all its overloads and their in-place forms ("add"), or for one
  /// overload, which then goes first ("add.Scalar").
  void add(std::initializer_list<std::string_view> names, const Family& family);
  const Family* find(const Schema& schema) const;

 private:
  std::map<std::string, Family, std::less<>> by_name_;
};

/// For overloads that differ in what they take.
inline bool has(const Call& call, std::string_view argument) {
  return call.schema->find(argument).has_value();
}
/// Sets the argument if this overload has it.
inline void set_if_present(Call& call, std::string_view argument, Value value) {
  if (has(call, argument)) call[argument] = std::move(value);
}

// One for each file of this folder.
void add_pointwise_families(Families& families);
void add_conversion_families(Families& families);
void add_view_families(Families& families);
void add_rearranging_families(Families& families);
void add_reduction_families(Families& families);
void add_indexing_families(Families& families);
void add_embedding_families(Families& families);
void add_product_families(Families& families);
void add_fourier_families(Families& families);
void add_convolution_families(Families& families);
void add_pooling_families(Families& families);
void add_padding_families(Families& families);
void add_sampling_families(Families& families);
void add_normalization_families(Families& families);
void add_loss_families(Families& families);
void add_attention_families(Families& families);

}  // namespace conform
