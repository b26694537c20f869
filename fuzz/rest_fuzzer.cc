// Each line of an input is a request to the REST catalog: a method, a target and a body, with a
// space between them. The catalog starts with the namespace db, which has the table t and the view
// v. Nothing fails below the catalog, so a refusal must be the client's fault and change nothing.

#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/catalog/metadata_cache.h"
#include "core/catalog/operations.h"
#include "core/catalog/rest/registry_routes.h"
#include "core/catalog/rest/rest.h"
#include "core/codec/json.h"
#include "fuzz/support/scratch_engine.h"
#include "fuzz/support/target.h"
#include "store/memory/memory_files.h"

namespace growler::fuzz {
namespace {

namespace rest = catalog::rest;

constexpr int kMaxRequests = 16;
constexpr std::string_view kOpening =
    R"(POST namespaces {"namespace":["db"]})"
    "\n"
    R"(POST namespaces/db/tables {"name":"t","schema":{"type":"struct","fields":[)"
    R"({"id":1,"name":"id","type":"long","required":true},)"
    R"({"id":2,"name":"at","type":"timestamp","required":false}]}})"
    "\n"
    R"(POST namespaces/db/views {"name":"v","schema":{"type":"struct","fields":[]},)"
    R"("view-version":{"version-id":1,"timestamp-ms":1,"schema-id":0,"summary":{},)"
    R"("default-namespace":[],"representations":[{"type":"sql","sql":"","dialect":"spark"}]}})";

struct Contents {
  MemoryStorage::State items;
  MemoryFiles::State files;
};

class Service {
 public:
  Service(Contents contents, std::uint64_t seed)
      : scratch_(std::move(contents.items), seed), files_(std::move(contents.files)) {}

  Contents Save() { return {scratch_.storage.Save(), files_.Save()}; }

  HttpResponse Send(std::string_view line) {
    const std::string_view method = TakeUntil(' ', line);
    const std::string_view path = TakeUntil(' ', line);
    HttpRequest request{std::string(method), std::string(path), std::string(line)};
    if (rest::IsRegistryTarget(path)) {
      HttpResponse reply = rest::AnswerForRegistry(cached_, request);
      if (path.find("/schema", 1) != std::string_view::npos) reply.body.clear();  // It is no JSON.
      return reply;
    }
    request.target.insert(0, rest::kPathPrefix);
    return rest::Answer(cached_, {}, request);
  }

  void CheckTablesLoad(const Namespace& parent) {
    const auto tables = ListRelations(plain_, catalog::Relation::kTable, parent, {});
    if (!tables) return;
    for (const std::string& name : tables->names) {
      const Result<Table> read = LoadTable(plain_, {parent, name});
      // Two tables may share a file, which a purge of one deletes.
      if (!read && read.error().code == ErrorCode::kFileNotFound) continue;
      const Result<Table> remembered = LoadTable(cached_, {parent, name});
      GROWLER_CHECK(read && remembered);
      GROWLER_CHECK(read->metadata.ToJson() == remembered->metadata.ToJson());
    }
  }

  void CheckViewsLoad(const Namespace& parent) {
    const auto views = ListRelations(plain_, catalog::Relation::kView, parent, {});
    if (!views) return;
    for (const std::string& name : views->names) {
      const auto view = LoadView(plain_, {parent, name});
      GROWLER_CHECK(view || view.error().code == ErrorCode::kFileNotFound);
      GROWLER_CHECK(!CheckExists(plain_, catalog::Relation::kTable, {parent, name}));
    }
  }

 private:
  ScratchEngine scratch_;
  MemoryFiles files_;
  CatalogOptions options_{.warehouse = "/warehouse"};
  catalog::MetadataCache cache_;
  catalog::CatalogContext plain_{*scratch_.engine, files_, scratch_.env, options_};
  catalog::CatalogContext cached_{*scratch_.engine, files_, scratch_.env, options_, &cache_};
};

Contents Opening() {
  Service service({}, /*seed=*/0);
  for (std::string_view lines = kOpening; !lines.empty();) {
    GROWLER_CHECK(service.Send(TakeLine(lines)).status == 200);
  }
  return service.Save();
}

}  // namespace

void Try(std::string_view input) {
  static const Contents kContents = Opening();
  Service service(kContents, /*seed=*/1);
  for (int i = 0; i < kMaxRequests && !input.empty(); ++i) {
    const Contents before = service.Save();
    const std::string_view line = TakeLine(input);
    const HttpResponse reply = service.Send(line);
    if (reply.status >= 500) Report("a server error", reply.body);
    GROWLER_CHECK(reply.body.empty() || Json::accept(reply.body));
    if (reply.status < 400) continue;
    const Contents after = service.Save();
    GROWLER_CHECK(after.files == before.files);
    // A transaction's first table may have been exported before its second was refused.
    GROWLER_CHECK(after.items == before.items || line.starts_with("POST transactions"));
  }
  service.CheckTablesLoad({"db"});
  service.CheckViewsLoad({"db"});
}

}  // namespace growler::fuzz
