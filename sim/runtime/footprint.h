#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/storage.h"

namespace growler::sim {

// Actors are numbered from 0, in the order in which they were spawned.
using ActorId = std::size_t;

// What one step touched. Two steps that do not conflict give the same result in either order.
//
// Things are named by their stored keys. Whatever is not stored has a name that starts with 0xff.
struct Footprint {
  std::vector<std::string> reads;
  std::vector<KeyRange> ranges;  // Read too.
  std::vector<std::string> writes;
  // Swapping the end of one operation with the beginning of another changes real-time order.
  bool begins_operation = false;
  bool ends_operation = false;
  bool moves_clock = false;  // Any step may read the clock.
  std::vector<ActorId> spawned;

  [[nodiscard]] bool ConflictsWith(const Footprint& other) const;
  void Add(const Footprint& other);
};

// Notes what the step under way touches, if the search wants to know.
class FootprintRecorder {
 public:
  // Of the step under way. Null unless it records.
  Footprint* current() { return footprint_ ? &*footprint_ : nullptr; }
  void NoteRead(std::string_view name) {
    if (footprint_) footprint_->reads.emplace_back(name);
  }
  void NoteWrite(std::string_view name) {
    if (footprint_) footprint_->writes.emplace_back(name);
  }

  void NoteClockMoved() {
    if (footprint_) footprint_->moves_clock = true;
  }

  void BeginStep() { footprint_.emplace(); }
  void Stop() { footprint_.reset(); }

 private:
  std::optional<Footprint> footprint_;
};

// The name under which a Footprint lists something that is not a stored key.
inline std::string Unstored(std::string_view kind, std::string_view name = "") {
  return std::string("\xff").append(kind).append(name);
}

inline std::string FileName(std::string_view url) { return Unstored("file", url); }

}  // namespace growler::sim
