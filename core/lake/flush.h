#pragma once

#include "core/lake/sources/source.h"
#include "core/lake/table/key_map.h"
#include "core/lake/table/pending_snapshot.h"

namespace growler::lake {

// Writes the batch's data files, deletes and changelog into a pending snapshot on `base`.
Status Flush(const LakeContext& lake, const Version& base, const Batch& batch, KeyMaps& maps,
             PendingSnapshot& pending);

}  // namespace growler::lake
