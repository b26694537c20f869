#pragma once

#include <cstdint>
#include <memory>

#include "core/model/storage.h"
#include "growler/dynamo.h"
#include "growler/env.h"

namespace growler::engine {

// DynamoDB over ordered bytes. Strongly consistent: anomalies are the fault model's job.
class Engine final : public Dynamo {
 public:
  // `storage` and `env` must outlive the engine. Engines with different database ids can share one
  // storage and see nothing of each other.
  static Result<std::unique_ptr<Engine>> Open(Storage& storage, Env& env,
                                              std::uint32_t database_id = 0);
  ~Engine() override;

  Result<Response> Call(const Request& request) override;

  // Reads the table definitions again, after the storage was restored. No call may be running.
  Status Reload();
};

}  // namespace growler::engine
