#pragma once

#include "core/lake/draft.h"
#include "core/lake/key_map.h"
#include "core/lake/source.h"

namespace growler::lake {

// Writes the batch's data files, deletes and changelog into a draft on `base`.
Status Flush(const Lake& lake, const Version& base, const Batch& batch, KeyMaps& maps,
             Draft& draft);

}  // namespace growler::lake
