// The two sides of a comparison. They speak JSON and not typed requests, which can hold neither a
// malformed value nor the spelling of a number.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/codec/json.h"
#include "growler/result.h"

namespace growler::diff {

// The name of every table in a call starts with this.
inline constexpr std::string_view kTablePrefix = "growler-fuzz-";

struct Call {
  std::string operation;
  Json body;
};

struct Reply {
  std::string error;  // Such as "ValidationException" or "HTTP 502". Empty after a success.
  Json body;          // A string, if it is not a JSON object.

  [[nodiscard]] std::string Message() const;
};

class Endpoint {
 public:
  virtual ~Endpoint() = default;

  // Fails only if no reply came.
  virtual Result<Reply> Send(const Call& call) = 0;
};

// An empty Growler in memory.
std::unique_ptr<Endpoint> NewReference();

// Signs as Connect does, uses no proxy, and never sends a request twice.
Result<std::unique_ptr<Endpoint>> ConnectEndpoint(const std::string& url, const std::string& token);

// Null if `object` lacks the member or is no object: an endpoint's reply may have any shape.
const Json& Member(const Json& object, const std::string& name);
// Empty unless the member is a string.
std::string TextOf(const Json& object, const std::string& name);

}  // namespace growler::diff
