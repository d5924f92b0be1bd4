#include "harness/generate/families/families.h"

#include <fmt/core.h>

namespace conform {

const Families& Families::standard() {
  static const Families kStandard = [] {
    Families families;
    add_pointwise_families(families);
    add_conversion_families(families);
    add_view_families(families);
    add_rearranging_families(families);
    add_reduction_families(families);
    add_indexing_families(families);
    add_embedding_families(families);
    add_product_families(families);
    add_fourier_families(families);
    add_convolution_families(families);
    add_pooling_families(families);
    add_padding_families(families);
    add_sampling_families(families);
    add_normalization_families(families);
    add_loss_families(families);
    add_attention_families(families);
    return families;
  }();
  return kStandard;
}

void Families::add(std::initializer_list<std::string_view> names, const Family& family) {
  for (const std::string_view name : names) by_name_[fmt::format("aten::{}", name)] = family;
}

const Family* Families::find(const Schema& schema) const {
  const std::string overload = schema.name.substr(schema.base_name.size());
  const std::string functional = schema.functional_name();
  for (const std::string& key :
       {schema.name, functional + overload, schema.base_name, functional}) {
    if (const auto found = by_name_.find(key); found != by_name_.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace conform
