#include "store/rocksdb_env.h"

#include <string>

#include <rocksdb/file_system.h>

namespace growler {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOStatus;

// A failed open has written nothing, so it is safe to try again. A missing file and a full disk
// have subcodes, and RocksDB's own handling.
IOStatus Retryable(IOStatus status) {
  if (status.IsIOError() && status.subcode() == IOStatus::kNone) status.SetRetryable(true);
  return status;
}

class RetryableOpens final : public rocksdb::FileSystemWrapper {
 public:
  RetryableOpens() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  [[nodiscard]] const char* Name() const override { return "RetryableOpens"; }

  IOStatus NewWritableFile(const std::string& name, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return Retryable(target()->NewWritableFile(name, options, file, debug));
  }

  IOStatus NewRandomAccessFile(const std::string& name, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    return Retryable(target()->NewRandomAccessFile(name, options, file, debug));
  }
};

}  // namespace

std::unique_ptr<rocksdb::Env> NewRecoveringEnv() {
  return rocksdb::NewCompositeEnv(std::make_shared<RetryableOpens>());
}

}  // namespace growler
