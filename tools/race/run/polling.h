#pragma once

#include "sim/actors/run_context.h"
#include "tools/race/endpoint/normalizer.h"

namespace growler::race {

// Tells the tracker of the step under way. A failed write is the same request whatever its values,
// which may hold a new id each time.
void NoteDelivery(const Request& request, const sim::Delivery& delivery, sim::RunContext& context,
                  const Normalizer& normalizer, sim::PollTracker& tracker);

}  // namespace growler::race
