#include "tools/discovery/configuration.h"

#include <functional>
#include <set>

#include <fmt/format.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "tools/transfer/yaml_text.h"

namespace growler::discovery {
namespace {

using transfer::RefuseNode;
using transfer::TextIn;
using Node = YAML::Node;
using Reader = std::function<void(const Node&)>;

Reader Into(std::string& text) {
  return [&text](const Node& node) { text = TextIn(node); };
}

std::int64_t CountIn(const Node& node, std::int64_t least = 1) {
  constexpr std::int64_t kMost = 1'000'000;
  const std::string text = TextIn(node);
  const auto count = ParseNumber<std::int64_t>(text);
  if (!count || *count < least || *count > kMost) {
    RefuseNode(node, fmt::format("a whole number from {} to {} is needed here, not {:?}", least,
                                 kMost, text));
  }
  return *count;
}

std::size_t ChoiceIn(const Node& node, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, ToLowerAscii(TextIn(node)), ToLowerAscii);
  if (found == choices.end())
    RefuseNode(node, fmt::format("{:?} is not {}", TextIn(node), fmt::join(choices, " or ")));
  return static_cast<std::size_t>(found - choices.begin());
}

void RefuseImpersonation(const Node& node) {
  if (!TextIn(node).empty())
    RefuseNode(node, "Growler cannot assume a role. Give it that role's credentials");
}

class ConfigurationReader {
 public:
  explicit ConfigurationReader(Configuration& into) : into_(into) {}

  void ReadWhole(const Node& root) {
    Keys(root, {{"version", [](const Node& node) { ChoiceIn(node, {"V1"}); }},
                {"onehouseClientConfig", [&](const Node& node) { ReadIdentity(node); }},
                {"fileSystemConfiguration", [&](const Node& node) { ReadStores(node); }},
                {"metadataExtractorConfigPath", Into(into_.overlay)},
                {"metadataExtractorConfig", [&](const Node& node) { ReadExtractor(node); }}});
  }

  // It may come from a bucket, and so has no say in keys or endpoints.
  void ReadOverlay(const Node& root) {
    Keys(root, {{"metadataExtractorConfig", [&](const Node& node) { ReadExtractor(node); }}},
         {"version"});
  }

  void ReadIdentity(const Node& client) {
    Properties& header = into_.identity;
    Keys(client, {{"projectId", Into(header["project-uid"])},
                  {"apiKey", Into(header["api-key"])},
                  {"apiSecret", Into(header["api-secret"])},
                  {"userId", Into(header["uuid"])},
                  {"requestId", Into(header["link-uid"])},
                  {"region", Into(header["region"])},
                  {"file", Into(into_.identity_file)}});
  }

 private:
  // An alias can repeat a long list any number of times.
  void Spend(const Node& node) {
    constexpr std::size_t kMostBytes = 8 * kMaxConfigurationBytes;
    constexpr std::size_t kBytesForNode = 64;
    spent_ += kBytesForNode + (node.IsScalar() ? node.Scalar().size() : 0);
    if (spent_ > kMostBytes) RefuseNode(node, "its aliases make it too large");
  }

  void Each(const Node& list, const Reader& read) {
    if (!list.IsSequence()) return read(list);
    for (const Node& element : list) {
      Spend(element);
      read(element);
    }
  }

  // In any letter case. A null value is an absent one.
  void Keys(const Node& map, std::initializer_list<std::pair<std::string_view, Reader>> readers,
            std::initializer_list<std::string_view> ignored = {}) {
    if (!map.IsMap())
      RefuseNode(map, fmt::format("keys such as `{}:` are needed here", readers.begin()->first));
    std::set<std::string> seen;
    for (const auto& member : map) {
      Spend(member.first);
      Spend(member.second);
      const std::string key = ToLowerAscii(TextIn(member.first));
      if (!seen.insert(key).second)
        RefuseNode(member.first, TextIn(member.first) + " is given twice");
      const auto* reader = std::ranges::find_if(
          readers, [&](const auto& each) { return ToLowerAscii(each.first) == key; });
      if (reader != readers.end()) {
        if (!member.second.IsNull()) reader->second(member.second);
      } else if (std::ranges::count(ignored, key, ToLowerAscii) == 0) {
        // What follows a colon without a space may be a secret.
        into_.warnings.push_back(fmt::format("line {}: the key {:?} means nothing here",
                                             member.first.Mark().line + 1,
                                             TextIn(member.first).substr(0, key.find(':'))));
      }
    }
  }

  void ReadStores(const Node& stores) {
    const auto read_s3 = [&s3 = into_.stores.s3, this](const Node& node) {
      Keys(node,
           {{"region", Into(s3.region)},
            {"endpoint", Into(s3.endpoint)},
            {"accessKey", Into(s3.keys.access_key)},
            {"accessSecret", Into(s3.keys.secret_key)},
            {"arnToImpersonate", RefuseImpersonation}},
           {"arnsKmsKeys"});
      if (s3.keys.access_key.empty() != s3.keys.secret_key.empty())
        RefuseNode(node, "accessKey and accessSecret go together");
    };
    const auto read_gcs = [&gcs = into_.stores.gcs, this](const Node& node) {
      Keys(node, {{"projectId", Into(gcs.project)},
                  {"endpoint", Into(gcs.endpoint)},
                  {"gcpServiceAccountKeyPath", Into(gcs.key_file)},
                  {"serviceAccountToImpersonate", RefuseImpersonation}});
    };
    const auto read_azure = [&azure = into_.stores.azure, this](const Node& node) {
      Keys(node, {{"accountName", Into(azure.account)},
                  {"endpoint", Into(azure.endpoint)},
                  {"accountKey", Into(azure.account_key)},
                  {"connectionString", Into(azure.connection_string)},
                  {"tenantId", Into(azure.tenant_id)},
                  {"clientId", Into(azure.client_id)},
                  {"clientSecret", Into(azure.client_secret)}});
    };
    Keys(stores, {{"s3Config", read_s3}, {"gcsConfig", read_gcs}, {"azureConfig", read_azure}});
  }

  void ReadExtractor(const Node& extractor) {
    using std::chrono::minutes;
    lake::SyncOptions& sync = into_.sync;
    const auto read_lakes = [&](const Node& lakes) {
      into_.paths.clear();
      Each(lakes, [&](const Node& node) { ReadLake(node); });
    };
    const auto read_exclusions = [&](const Node& patterns) {
      into_.exclusions.clear();
      Each(patterns, [&](const Node& node) { into_.exclusions.push_back(TextIn(node)); });
    };
    const auto read_mode = [&](const Node& node) {
      into_.mode = static_cast<RunMode>(ChoiceIn(node, {"ONCE", "ONCE_WITH_RETRY", "CONTINUOUS"}));
    };
    const auto read_strategy = [&](const Node& node) {
      sync.passes_incomplete =
          ChoiceIn(node, {"BLOCK_ON_INCOMPLETE_COMMIT", "CONTINUE_ON_INCOMPLETE_COMMIT"}) == 1;
    };
    Keys(extractor,
         {{"parserConfig", read_lakes},
          {"pathExclusionPatterns", read_exclusions},
          {"jobRunMode", read_mode},
          {"uploadStrategy", read_strategy},
          {"tableDiscoveryIntervalMinutes",
           [&](const Node& n) { into_.discovery_interval = minutes(CountIn(n)); }},
          {"tableMetadataUploadIntervalMinutes",
           [&](const Node& n) { into_.upload_interval = minutes(CountIn(n)); }},
          {"maxRunCountForPullModel", [&](const Node& n) { into_.max_runs = CountIn(n); }},
          {"presignedUrlRequestBatchSizeActiveTimeline",
           [&](const Node& n) { sync.active_batch = CountIn(n, 3); }},
          {"presignedUrlRequestBatchSizeArchivedTimeline",
           [&](const Node& n) { sync.archived_batch = CountIn(n); }}},
         {"processTableMetadataSyncDurationSeconds", "waitTimeBeforeShutdown",
          "cronScheduleForPullModel", "minIntervalMinutes", "fileUploadStreamBatchSize",
          "objectStoreNumRetries", "nettyMaxConcurrency", "nettyConnectionTimeoutSeconds"});
  }

  void ReadLake(const Node& entry) {
    BasePath shared{.format = lake::TableFormat::kHudi};
    std::vector<Node> databases;
    Keys(entry, {{"databases",
                  [&](const Node& list) {
                    Each(list, [&](const Node& node) { databases.push_back(node); });
                  }},
                 {"lake", Into(shared.lake)}});
    if (databases.empty()) RefuseNode(entry, "a lake needs `databases:`");
    for (const Node& database : databases) ReadDatabase(database, shared);
  }

  Properties HintsIn(const Node& tables) {
    if (!tables.IsMap()) RefuseNode(tables, "the ids of tables are needed here, as keys");
    Properties hints;
    for (const auto& table : tables) {
      Spend(table.first);
      std::string& hint = hints[TextIn(table.first)];
      if (!table.second.IsNull()) Keys(table.second, {{"metadataLocationHint", Into(hint)}});
      if (hint.find_first_not_of(' ') == std::string::npos) hint.clear();
    }
    return hints;
  }

  void ReadDatabase(const Node& entry, BasePath shared) {
    std::vector<std::string> urls;
    Properties hints;
    const auto read_format = [&](const Node& node) {
      const Result<lake::TableFormat> format = lake::ParseTableFormat(TextIn(node));
      if (!format) RefuseNode(node, format.error().message);
      shared.format = *format;
    };
    Keys(entry, {{"basePaths",
                  [&](const Node& list) {
                    Each(list, [&](const Node& node) { urls.push_back(TextIn(node)); });
                  }},
                 {"name", Into(shared.database)},
                 {"tableFormat", read_format},
                 {"tableHints", [&](const Node& node) { hints = HintsIn(node); }}});
    if (urls.empty()) RefuseNode(entry, "a database needs `basePaths:`");
    std::set<std::string> ids;
    for (std::string_view url : urls) {
      BasePath& path = into_.paths.emplace_back(shared);
      path.url = TakeUntil("#", url);
      path.table_id = *ids.emplace(url).first;
      if (const auto hint = hints.find(url); hint != hints.end()) path.hint = hint->second;
      if (path.url.empty()) RefuseNode(entry, "a base path is empty");
      spent_ += path.lake.size() + path.database.size() + path.hint.size();
      Spend(entry);
    }
    for (const auto& [id, hint] : hints) {
      if (!ids.contains(id))
        into_.warnings.push_back(
            fmt::format("no base path ends in #{}, so its hint is not used", id));
    }
  }

  Configuration& into_;
  std::size_t spent_ = 0;
};

}  // namespace

Status ReadConfiguration(std::string yaml, Part part, Configuration& into) {
  if (yaml.size() > kMaxConfigurationBytes)
    return BadArgument("it is larger than {} MB", kMaxConfigurationBytes / kMiB);
  const char* usual_key = part == Part::kIdentity ? "apiKey" : "metadataExtractorConfig";
  return transfer::ParseYaml(std::move(yaml), usual_key, [&](const Node& root) {
    ConfigurationReader reader(into);
    if (part == Part::kWhole) reader.ReadWhole(root);
    if (part == Part::kOverlay) reader.ReadOverlay(root);
    if (part == Part::kIdentity) reader.ReadIdentity(root);
    return Status();
  });
}

}  // namespace growler::discovery
