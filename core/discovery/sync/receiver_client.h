// The uploader's side of LakeView's protocol. docs/reference/discovery.md lists the calls.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/rest/rest.h"
#include "core/discovery/walk/detectors.h"

namespace growler::lake {

inline constexpr std::string_view kReceiverPrefix = "/v1/community/";
// The start of the URLs that Growler's own receiver signs.
inline constexpr std::string_view kUploadPath = "/v1/community/upload?";

// Carries one request to a receiver. Safe to call from several threads.
class Transport {
 public:
  virtual ~Transport() = default;

  // `path` follows kReceiverPrefix. With a body it is a POST, and else a GET.
  virtual Result<HttpResponse> Call(const std::string& path, std::string_view body) = 0;
  virtual Result<HttpResponse> Put(const std::string& url, std::string_view bytes) = 0;
};

struct SyncedTable {
  std::string id;
  std::string url;
  TableFormat format = TableFormat::kHudi;
  std::string lake;
  std::string database;
  std::string hint;  // An Iceberg table's metadataLocationHint.
};

// How far a table has been sent. It has LakeView's members and no others, which that would refuse.
struct Checkpoint {
  static Checkpoint Parse(std::string_view text);  // From the start, if it is not one.
  [[nodiscard]] std::string ToJson() const;

  std::int64_t batch = 0;
  // Of the last archive file, instant that came out of order or Iceberg file, in milliseconds.
  std::int64_t modified = 0;
  std::string last_file;
  std::string first_incomplete;
  bool archive_sent = false;
  std::int64_t archive_version = 0;
};

enum class Timeline : std::uint8_t { kActive, kArchived };

struct UploadFile {
  std::string name;  // As the receiver knows it.
  std::string url;
  std::int64_t modified = 0;
};

// Each call is tried three times, unless the receiver's refusal is final.
class ReceiverClient {
 public:
  ReceiverClient(Transport& transport, Env& env) : transport_(transport), env_(env) {}

  // By table id. A table that the receiver does not know is left out.
  Result<std::map<std::string, Checkpoint>> Checkpoints(std::span<const SyncedTable> tables);
  Status Initialize(const SyncedTable& table, std::string_view name, std::string_view type);
  // kFileNotFound if one of them has gone from `folders`.
  Status Upload(const std::string& id, Timeline timeline, std::span<const UploadFile> files,
                Folders& folders);
  // Counts the batch in `checkpoint`.
  Status Save(const std::string& id, Timeline timeline, std::span<const UploadFile> files,
              Checkpoint& checkpoint);

 private:
  template <typename Send>
  Result<std::string> SendWithRetries(std::string_view what, const Send& send);

  Transport& transport_;
  Env& env_;
};

}  // namespace growler::lake
