#pragma once

#include "sim/stage.h"
#include "tools/race/ids.h"

namespace growler::race {

// Tells the tracker of a request that wrote nothing, in the step under way. A failed write is the
// same whatever its values, which may hold a new id each time.
void NoteQuestion(const Request& request, const Result<Response>& reply, sim::Stage& stage,
                  const Ids& ids, sim::PollTracker& tracker);

}  // namespace growler::race
