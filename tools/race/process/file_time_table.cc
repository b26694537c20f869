#include "tools/race/process/file_time_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>

#include <fcntl.h>
#include <sys/mman.h>

#include "core/base/split_mix.h"
#include "tools/race/process/descriptor.h"
#include "tools/race/process/protocol.h"

namespace growler::race {

// It has no lock, since a supervisor may be killed at any time.
struct FileTimeTable::Memory {
  struct Entry {
    std::atomic<std::uint64_t> key;  // 0 while the rest is being written.
    std::atomic<std::int64_t> added_at;
    std::atomic<std::int64_t> shown;
  };
  using Bucket = std::array<Entry, 8>;

  static std::uint64_t KeyOf(std::uint64_t file, std::int64_t real) {
    return SplitMix(SplitMix(file).Next() + real).Next();
  }
  Bucket& BucketOf(std::uint64_t key) { return buckets.at(key % buckets.size()); }

  Times start;
  Entry latest;
  std::array<Bucket, std::size_t{1} << 14U> buckets;
};

Status FileTimeTable::Create(const std::string& path, Time began) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const Times start{RealTime(), began.time_since_epoch().count() * kMillisecond};
  const bool made = file.is_open() && write(file.get(), &start, sizeof start) == sizeof start &&
                    ftruncate(file.get(), sizeof(Memory)) == 0;
  return made ? Status() : SystemFailure("write to a temporary directory (see TMPDIR)");
}

std::unique_ptr<FileTimeTable> FileTimeTable::Open(const std::string& path) {
  const Descriptor file(open(path.empty() ? "/dev/zero" : path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file.is_open()) return nullptr;
  void* memory = mmap(nullptr, sizeof(Memory), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::unique_ptr<FileTimeTable>(new FileTimeTable(static_cast<Memory*>(memory)));
}

FileTimeTable::~FileTimeTable() { munmap(memory_, sizeof(Memory)); }

FileTimeTable::Times FileTimeTable::start() const { return memory_->start; }

FileTimeTable::Times FileTimeTable::latest() const {
  return {memory_->latest.added_at, memory_->latest.shown};
}

std::optional<std::int64_t> FileTimeTable::Find(std::uint64_t file, std::int64_t real) const {
  const std::uint64_t key = Memory::KeyOf(file, real);
  for (const Memory::Entry& entry : memory_->BucketOf(key)) {
    if (entry.key != key) continue;
    if (const std::int64_t shown = entry.shown; entry.key == key) return shown;
  }
  return std::nullopt;
}

void FileTimeTable::Add(std::uint64_t file, Times times) {
  const std::uint64_t key = Memory::KeyOf(file, times.real);
  Memory::Entry& entry = *std::ranges::min_element(
      memory_->BucketOf(key), {},
      [key](const Memory::Entry& each) { return each.key == key ? -1 : each.added_at.load(); });
  const std::int64_t now = RealTime();
  entry.key = 0;
  entry.added_at = now;
  entry.shown = times.shown;
  entry.key = key;
  memory_->latest.added_at = now;
  memory_->latest.shown = times.shown;
}

std::int64_t FileTimeTable::RealTime() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

}  // namespace growler::race
