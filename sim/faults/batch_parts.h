// Splitting a BatchGetItem or a BatchWriteItem in two. Its entries are numbered through its tables.
#pragma once

#include <cstddef>
#include <vector>

#include "growler/dynamo.h"
#include "sim/faults/dice.h"

namespace growler::sim {

// 0 unless the request is a batch.
std::size_t EntriesIn(const Request& request);

// Some of two or more entries, but not all.
std::vector<bool> ChoosePart(std::size_t entries, Dice& dice);

struct BatchParts {
  Request served;
  Request left;
};

BatchParts Split(const Request& batch, const std::vector<bool>& left);

Response EmptyResponseTo(const Request& batch);

// Adds the entries of `left` to the unprocessed ones of a batch's response.
void HandBack(const Request& left, Response& response);

}  // namespace growler::sim
