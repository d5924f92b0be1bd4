#pragma once

#include "core/call.h"
#include "harness/generate/draw.h"

namespace conform {

/// What the next call for a compiler should be. Novelty alone would not keep their shares.
enum class Aim {
  Long,  ///< it fills a vector along its innermost dimension
  Any,
  Empty,
  Refused,
};

Aim draw_aim(Choices& choices);

/// Changes any call towards the aim, and towards other inputs that compilers get wrong. It may then
/// be invalid, so the reference must be asked.
Call aimed(Draw& draw, Aim aim, bool is_from_family, Call call);

bool meets(Aim aim, const Call& call);
/// Higher for a call that meets the aim, and then for a small one.
int fitness_for(Aim aim, const Call& call);

}  // namespace conform
