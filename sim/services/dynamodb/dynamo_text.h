#pragma once

#include <vector>

#include "growler/dynamo.h"
#include "sim/report/call_text.h"

namespace growler::sim {

// As PendingCall::Describe. `reply` is null while the call is under way.
std::vector<CallLine> DescribeDynamoCall(CallText& text, const Request& request,
                                         const Result<Response>* reply, PendingCall::Phase phase);

}  // namespace growler::sim
