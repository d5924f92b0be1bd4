#pragma once

#include "core/call.h"
#include "core/catalog.h"
#include "core/outcome.h"
#include "harness/generate/draw.h"

namespace conform {

/// The overload that computes what an `out=` overload does, and allocates the results; or null.
SchemaPtr functional_sibling(const Schema& schema, const Catalog& catalog);

/// A call of another overload, with the arguments that share a name and type carried over.
Call converted(const Call& call, const SchemaPtr& schema);

/// Draws the `out` tensors of a call: of the right size or empty, now and then strided or of
/// another dtype. `expected` holds the results of the functional sibling, if it returned.
void draw_outputs(Draw& draw, Call& call, const Outcome& expected);

}  // namespace conform
