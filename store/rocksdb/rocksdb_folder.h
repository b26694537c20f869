#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <rocksdb/env.h>

#include "growler/result.h"

namespace growler {

Status StatusFrom(const rocksdb::Status& status);

// Makes the names in a folder survive a loss of power.
rocksdb::Status SyncNamesIn(rocksdb::Env& env, const std::string& folder);

// What Growler does to RocksDB's files from the outside.
//
// RocksDB takes a log or a manifest that has lost its end for one that a crash interrupted, and
// opens without what was in it. So a clean close leaves a seal, which lists those files, and the
// next open compares them with it first.
class RocksDbFolder {
 public:
  RocksDbFolder(rocksdb::Env& env, std::string path) : env_(env), path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }

  // kCorruption for damage that RocksDB would not notice. Changes nothing.
  Status Verify() const;
  // Whether RocksDB has not yet started a database here.
  [[nodiscard]] bool IsNew() const;
  [[nodiscard]] bool IsSealed() const;

  // These two need the database closed.
  rocksdb::Status Seal() const;
  rocksdb::Status Unseal() const;

  // Deletes the logs but for that one. RocksDB 7 keeps spent logs until something is flushed.
  void KeepOnlyLog(const std::string& kept) const;
  // Whether the disk takes a write, and has that much room.
  rocksdb::Status Probe(std::uint64_t bytes) const;

 private:
  [[nodiscard]] std::string PathOf(const std::string& name) const { return path_ + '/' + name; }
  // Of each file that a seal covers: its size and hash.
  rocksdb::Status Fingerprints(std::map<std::string, std::string>& found) const;
  Status CompareWithSeal() const;

  rocksdb::Env& env_;
  std::string path_;
};

}  // namespace growler
