#pragma once

#include "core/lake/sources/source.h"
#include "core/lake/table/key_map.h"
#include "core/lake/table/pending_snapshot.h"

namespace growler::lake {

// Writes the batch's data files, deletes and changelog into a draft on `base`.
Status Flush(const Lake& lake, const Version& base, const Batch& batch, KeyMaps& maps,
             Draft& draft);

}  // namespace growler::lake
