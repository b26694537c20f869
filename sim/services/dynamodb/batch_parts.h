// Splitting a batch in two. Its entries are numbered through its tables, or are its statements.
#pragma once

#include <cstddef>
#include <vector>

#include "growler/dynamo.h"
#include "sim/runtime/fault_injector.h"

namespace growler::sim {

// 0 unless the request is a batch.
std::size_t EntriesIn(const Request& request);

// It has no unprocessed entries: a statement that is left out gets an error instead.
bool IsStatementBatch(const Request& request);

// Some of two or more entries, but not all.
std::vector<bool> ChoosePart(std::size_t entries, FaultInjector& injector);

struct BatchParts {
  Request served;
  Request left;  // Statements keep their places in it, and those that are served are blank.
};

BatchParts Split(const Request& batch, const std::vector<bool>& left);

Response EmptyResponseTo(const Request& batch);

// Adds the entries of `left` to a batch's response, as unprocessed or as throttled.
void HandBack(const Request& left, Response& response);

}  // namespace growler::sim
