// The two plug-in points of schema export. docs/reference/schemas.md describes it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "growler/env.h"
#include "growler/result.h"
#include "growler/table_metadata.h"

namespace growler {

struct SchemaText {
  std::string type;  // As Confluent names it: "PROTOBUF", "AVRO" or "JSON".
  std::string text;

  bool operator==(const SchemaText&) const = default;
};

// Turns a schema into text. Safe to call from several threads.
class SchemaWriter {
 public:
  virtual ~SchemaWriter() = default;

  // `name` is the dotted name that the table or view had at its first export, in ASCII letters,
  // digits, '.', '-' and '_'. The same arguments must give the same text.
  virtual Result<SchemaText> Write(const std::string& name, const Schema& schema) = 0;
};

// One step of a subject's history.
struct SchemaVersion {
  std::int64_t number = 0;
  std::string id;
  bool dropped = false;  // A drop was reported after it.

  bool operator==(const SchemaVersion&) const = default;
};

// Keeps schemas by id. A subject stands for one table or view, through any renames.
// Safe to call from several threads. A call that failed may still have had its effect.
class SchemaRegistry {
 public:
  virtual ~SchemaRegistry() = default;

  // Is stored beside each id, so that a table never mixes the ids of two registries. No secret.
  [[nodiscard]] virtual std::string name() const = 0;
  // For a table that names none.
  [[nodiscard]] virtual std::string default_writer() const { return "protobuf"; }

  // Gives an id that resolves from then on. `version` is the user's own, or empty.
  // kIncompatibleSchema if the registry's rules forbid the change.
  virtual Result<std::string> Export(const std::string& subject, const SchemaText& schema,
                                     const std::string& version) = 0;
  // Succeeds also if it has been reported before. The subject's ids still resolve.
  virtual Status ReportDrop(const std::string& subject) = 0;

  // kNoSuchSchema.
  virtual Result<SchemaText> Find(const std::string& id) = 0;
  // Oldest first. Empty if there is no such subject.
  virtual Result<std::vector<SchemaVersion>> History(const std::string& subject) = 0;
  // The dropped ones too.
  virtual Result<std::vector<std::string>> Subjects() = 0;
};

struct SchemaRegistryOptions {
  // For basic authentication, unless `user` is empty.
  std::string user;
  std::string password;
  // For one whole request, connecting included.
  Duration timeout = std::chrono::seconds(10);
};

// A service that speaks the protocol of Confluent's Schema Registry. Its default writer is "avro".
// Nothing is sent until the first call. Fails if the URL is not an HTTP one, or holds credentials.
Result<std::unique_ptr<SchemaRegistry>> ConnectToSchemaRegistry(
    const std::string& url, const SchemaRegistryOptions& options = {});

}  // namespace growler
