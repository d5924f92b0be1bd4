#include "harness/generate/draw.h"

namespace conform {

Draw::Draw(Choices& source, const DrawOptions& options)
    : source_(source),
      options_(options),
      layout_mood_(static_cast<LayoutMood>(source.weighted({25, 25, 50}))),
      value_mood_(static_cast<ValueMood>(options.extreme_values ? source.weighted({45, 20, 15, 20})
                                                                : source.weighted({65, 35}))) {}

}  // namespace conform
