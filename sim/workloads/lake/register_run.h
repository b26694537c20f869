// One run of the workload on registering discovered tables.
#pragma once

#include "sim/workloads/lake/workloads.h"
#include "store/memory/memory_files.h"

namespace growler::sim {

void RunRegisterWorkload(Race& race, const LakeWorkload& workload, const LakeMutant* mutant,
                         MemoryFiles::State start);

}  // namespace growler::sim
