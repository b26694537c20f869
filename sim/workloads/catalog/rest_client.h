#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/catalog/metadata_cache.h"
#include "core/catalog/rest/rest.h"
#include "growler/simulator.h"
#include "sim/workloads/catalog/model.h"

namespace growler::sim {

// What a client of the REST protocol does before the operation, each as an operation of its own.
std::vector<Operation> PreludeOf(const Operation& operation);

// A client of the REST protocol, with a server of its own. No fault comes between the two.
class RestClient {
 public:
  RestClient(Actor& actor, CatalogOptions options) : actor_(actor), options_(std::move(options)) {}

  // The event's prelude must have succeeded just before. Empty if the outcome is unknown.
  std::optional<Outcome> Send(const CatalogEvent& event);

 private:
  // What a commit needs of the metadata that it builds on.
  struct Base {
    std::string uuid;
    std::string location;
    std::string file;
    std::optional<std::int64_t> snapshot;
    std::int64_t sequence_number = 0;
  };

  HttpResponse Ask(std::string_view method, std::string_view target, std::string_view body = "");
  HttpResponse AskAboutTable(const CatalogEvent& event);
  HttpResponse AskAboutView(const CatalogEvent& event);
  // Remembers a base, and returns its marks.
  std::vector<std::string> Remember(const std::string& name, const std::string& body);
  // One table's part of a commit. With no mark it only requires that nobody has appended.
  std::string Append(const std::string& table, std::string_view mark);
  // The same, of a commit that creates the table which was staged.
  std::string Creation(const std::string& table, std::string_view mark);
  std::string ViewVersion(std::string_view mark);

  Actor& actor_;
  CatalogOptions options_;
  catalog::MetadataCache cache_;
  std::map<std::string, Base> bases_;  // By name.
};

}  // namespace growler::sim
