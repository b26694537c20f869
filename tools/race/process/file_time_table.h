#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "growler/env.h"
#include "growler/result.h"

namespace growler::race {

// The virtual times at which files were changed, by the real times that the kernel gave them. All
// the supervisors of a job map it from one file. It has a fixed size, and forgets the oldest. Times
// are in nanoseconds since 1970.
class FileTimeTable {
 public:
  struct Times {
    std::int64_t real = 0;
    std::int64_t shown = 0;
  };

  // For a race whose clock starts at that time.
  static Status Create(const std::string& path, Time began);
  // Null if it cannot, and then errno says why. Without a path, it is new and is not shared.
  static std::unique_ptr<FileTimeTable> Open(const std::string& path);
  FileTimeTable(const FileTimeTable&) = delete;
  FileTimeTable& operator=(const FileTimeTable&) = delete;
  ~FileTimeTable();

  [[nodiscard]] Times start() const;
  // The real time at which the last entry was added, and its virtual time. Both are 0 before the
  // first.
  [[nodiscard]] Times latest() const;
  [[nodiscard]] std::optional<std::int64_t> Find(std::uint64_t file, std::int64_t real) const;
  void Add(std::uint64_t file, Times times);

  // As the kernel would give it to a file now.
  static std::int64_t RealTime();

 private:
  struct Memory;

  explicit FileTimeTable(Memory* memory) : memory_(memory) {}

  Memory* memory_;
};

}  // namespace growler::race
