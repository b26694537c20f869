#include "growler/database.h"

#include "core/base/check.h"
#include "core/engine/engine.h"
#include "store/database_clock.h"
#include "store/open_storage.h"

namespace growler {

struct Database::Parts {
  std::unique_ptr<Storage> storage;
  std::unique_ptr<DatabaseClock> clock;  // A server may have moved it.
  std::unique_ptr<engine::Engine> engine;
};

Result<Database> Database::Open(const DatabaseOptions& options) {
  auto parts = std::make_unique<Parts>();
  GROWLER_ASSIGN_OR_RETURN(parts->storage, OpenStorage(options));
  Env& env = options.env != nullptr ? *options.env : SystemEnv();
  parts->clock = std::make_unique<DatabaseClock>(env, *parts->storage, /*database_id=*/0);
  GROWLER_RETURN_IF_ERROR(parts->clock->Load());
  GROWLER_ASSIGN_OR_RETURN(parts->engine, engine::Engine::Open(*parts->storage, *parts->clock));
  return Database(std::move(parts));
}

Database::Database(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Database::Database(Database&& other) noexcept = default;
Database& Database::operator=(Database&& other) noexcept = default;
Database::~Database() = default;

Result<Response> Database::Call(const Request& request) { return parts_->engine->Call(request); }

Status Database::Sweep() {
  GROWLER_RETURN_IF_ERROR(parts_->engine->Maintain(engine::Engine::Pace::kAtOnce));
  return {};
}

}  // namespace growler
