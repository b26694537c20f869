// Which parts of a reply AWS defines, and so which differences count.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/diff/endpoint.h"

namespace growler::diff {

// The reply to all of a call: the pages and segments of a read are joined, and what a batch leaves
// unprocessed is sent again.
Result<Reply> Ask(Endpoint& endpoint, const Call& call);

struct Difference {
  std::string summary;
  // The same for differences that probably have one cause.
  std::string kind;
};

struct Strictness {
  bool messages = false;
  // The attributes by which a Query's items are ordered.
  std::vector<std::string> sort_keys;
};

std::optional<Difference> Differ(const Call& call, const Reply& ours, const Reply& theirs,
                                 const Strictness& strictness);

// "success", or the error with the part of its message that does not quote the request.
std::string OutcomeOf(const Reply& reply);

// With the members of each set in order and, if `by_value`, each number as DynamoDB spells it.
Json Canonical(Json json, bool by_value);

}  // namespace growler::diff
