// What a command does to the world outside its processes and its endpoint.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/race/process/protocol.h"
#include "tools/race/process/tracing/tracee.h"

namespace growler::race {

enum class FileUse : std::uint8_t {
  kHarmless,     // It reads what no schedule changes, or writes a runtime's own cache.
  kOpensRandom,  // /dev/urandom or /dev/random.
  kReadsState,   // The warehouse, or the check's results.
  kChangesWarehouse,
  kChangesOutside,
};

struct FileUses {
  FileUse strongest = FileUse::kHarmless;
  std::vector<std::string> changed_paths;
};

// Nothing unless the call names a file.
std::optional<FileUses> FileUsesOf(const Tracee& tracee, const SystemCall& call,
                                   const SupervisorSettings& settings);

// The files and folders that a command has made under random names, as the tempfile of Python or of
// Rust does. No program that is starting can know of them.
class TemporaryFiles {
 public:
  // For a path that is about to be changed: whether it is one, is in one, or will be one.
  bool Include(const std::filesystem::path& path, const SystemCall& call);

 private:
  std::set<std::filesystem::path> made_;
};

// For one of kStatCalls. This process finds the same file there.
std::string PathOfStat(const Tracee& tracee, const SystemCall& call);

bool IsInWarehouse(std::string_view path, const SupervisorSettings& settings);
bool IsRandomDevice(std::string_view path);

// For a call of connect: whether it is to anything but the endpoint.
bool ConnectsOutside(const Tracee& tracee, const SystemCall& call, std::uint16_t port);

}  // namespace growler::race
