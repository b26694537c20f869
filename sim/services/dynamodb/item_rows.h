// DynamoDB's items as the rows of a log.
#pragma once

#include "core/engine/engine.h"
#include "sim/runtime/step_loop.h"

namespace growler::sim {

// Adds the tables as they are to the log's `before`.
void AddItems(engine::Engine& engine, DetailedLog& details);
// In the step under way.
void LogChange(const engine::ItemChange& change, StepLoop& loop);

}  // namespace growler::sim
