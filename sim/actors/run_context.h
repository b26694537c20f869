#pragma once

#include "sim/actors/world.h"
#include "sim/runtime/step_loop.h"
#include "sim/services/dynamodb/simulated_dynamo.h"
#include "sim/services/s3/file_call.h"

namespace growler::sim {

// What the actors of one run share.
struct RunContext {
  RunContext(Backend world, Scheduler& scheduler, const FaultPlan& plan, LogLevel level)
      : backend(world),
        loop(world.clock, scheduler, plan, level),
        dynamo(world.engine, world.storage, world.clock, loop.injector(), loop.footprints()) {}

  Backend backend;
  StepLoop loop;
  SimulatedDynamo dynamo;
  SimulatedFiles files{backend.files, loop};
  // Whether Now() is a step, so that time can pass on either side of it. That makes runs longer,
  // and matters little to code which takes no decision by the clock.
  bool clock_reads_wait = false;
};

}  // namespace growler::sim
