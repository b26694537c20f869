// One run of a workload on schema export.
#pragma once

#include "sim/workloads/lake/workloads.h"
#include "store/memory/memory_files.h"

namespace growler::sim {

// `files` are those that the set-up wrote.
void RunSchemaWorkload(Race& race, const LakeWorkload& workload, const LakeMutant* mutant,
                       MemoryFiles::State files);

}  // namespace growler::sim
