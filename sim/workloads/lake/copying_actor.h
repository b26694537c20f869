// Actors whose files the checks can read.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "core/base/check.h"
#include "sim/workloads/lake/workloads.h"
#include "store/memory/memory_files.h"
#include "store/seeded_env.h"

namespace growler::sim {

// Keeps a copy of all that is written, for the checks. A call that fails may have been applied, and
// others may see that before it returns.
class CopiedFiles final : public Files {
 public:
  CopiedFiles(Files& files, MemoryFiles& copy) : files_(files), copy_(copy) {}

  Result<std::string> Read(std::string_view url) override { return files_.Read(url); }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return files_.List(folder);
  }
  Status Create(std::string_view url, std::string_view contents) override {
    std::ignore = copy_.Create(url, contents);
    return files_.Create(url, contents);
  }
  Status Delete(std::string_view url) override {
    Status deleted = files_.Delete(url);
    std::ignore = copy_.Delete(url);
    return deleted;
  }

 private:
  Files& files_;
  MemoryFiles& copy_;
};

// Its clock stands still: nothing here decides by the time, and each look would be a step.
class CopyingActor final : public Actor, private Env {
 public:
  CopyingActor(Actor& actor, MemoryFiles& copy) : actor_(actor), files_(actor.files(), copy) {}

  Dynamo& dynamo() override { return actor_.dynamo(); }
  Files& files() override { return files_; }
  Env& env() override { return *this; }

 private:
  Time Now() override { return SeededEnv::kStart; }
  std::uint64_t Random() override { return actor_.env().Random(); }
  void Sleep(Duration duration) override { actor_.env().Sleep(duration); }

  Actor& actor_;
  CopiedFiles files_;
};

// Each part's actor calls play(part, actor). `mutant` may be null.
template <typename Play>
void SpawnParts(Race& race, const LakeWorkload& workload, const LakeMutant* mutant,
                MemoryFiles& copy, Play play) {
  for (const LakeWorkload::Part& part : workload.parts) {
    race.Spawn(part.actor, [&part, &copy, mutant, play](Actor& actor) {
      CopyingActor copying(actor, copy);
      const bool mutated = mutant != nullptr && mutant->role == part.role;
      const std::unique_ptr<Actor> broken = mutated ? mutant->mutate(copying) : nullptr;
      play(part, mutated ? *broken : copying);
    });
  }
}

}  // namespace growler::sim
