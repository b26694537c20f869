#pragma once

#include <memory>
#include <string>

#include "tools/cli/discovery_actions.h"
#include "tools/discovery/inventory.h"

namespace growler::cli {

// Where to look, from the paths or the configuration file, and the flags over those.
class DiscoveryPlan {
 public:
  static Result<DiscoveryPlan> Of(const StoreArguments& store, const DiscoveryArguments& arguments);

  // Reads any overlay again, and says on standard error what was passed over.
  Result<discovery::Inventory> Discover();

  [[nodiscard]] const discovery::Configuration& configuration() const { return current_; }
  [[nodiscard]] lake::Folders& folders() const { return *folders_; }
  [[nodiscard]] std::size_t jobs() const;

 private:
  explicit DiscoveryPlan(const DiscoveryArguments& arguments) : arguments_(&arguments) {}

  Status ReadFile();
  Status Refresh();
  // Relative to the configuration file, if there is one.
  Status MakeAbsolute(std::string& path) const;

  const DiscoveryArguments* arguments_;
  discovery::Configuration given_;
  discovery::Configuration current_;  // With the overlay.
  std::unique_ptr<LakeFolders> folders_;
};

}  // namespace growler::cli
