// Turns Arrow's errors and exceptions into what may cross the module's boundary.
#pragma once

#include <cerrno>
#include <exception>
#include <string_view>

#include <arrow/status.h>
#include <arrow/util/io_util.h>

#include "store/arrow/module.h"

namespace growler::arrow_module {

inline void Give(GrowlerSink sink, std::string_view bytes) {
  sink.take(sink.context, bytes.data(), bytes.size());
}

inline bool IsAbsence(const arrow::Status& status) {
  return arrow::internal::ErrnoFromStatus(status) == ENOENT;
}

template <typename Work>
GrowlerOutcome Guarded(GrowlerSink sink, const Work& work) noexcept {
  try {
    const arrow::Status status = work();
    if (status.ok()) return GrowlerOutcome::kDone;
    if (IsAbsence(status)) return GrowlerOutcome::kNotFound;
    if (status.IsAlreadyExists()) return GrowlerOutcome::kExists;
    Give(sink, status.message());
  } catch (const std::exception& error) {
    Give(sink, error.what());
  } catch (...) {
    Give(sink, "an unknown exception");
  }
  return GrowlerOutcome::kFailed;
}

}  // namespace growler::arrow_module
