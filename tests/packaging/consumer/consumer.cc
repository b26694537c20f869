// A user's program, which needs each part of the library: consumer FOLDER ENDPOINT

#include <iostream>
#include <string>

#include <growler/catalog.h>
#include <growler/database.h>
#include <growler/local_files.h>
#include <growler/remote.h>
#include <growler/simulator.h>

#if __has_include(<core/base/check.h>)
#error "Growler's private headers are on the include path"
#endif

namespace {

growler::Status CreateCounters(growler::Dynamo& db) {
  return db
      .CreateTable({.table = "counters",
                    .attributes = {{"id", growler::ScalarType::kString}},
                    .key_schema = {{"id", growler::KeyType::kHash}},
                    .billing_mode = growler::BillingMode::kPayPerRequest})
      .map([](const auto& /*created*/) {});
}

growler::Item CountOnce(growler::Dynamo& db) {
  const auto updated = db.UpdateItem({.table = "counters",
                                      .key = {{"id", "c"}},
                                      .update = "ADD n :one",
                                      .values = {{":one", 1}},
                                      .return_values = growler::ReturnValues::kUpdatedNew});
  return updated ? *updated->attributes : growler::Item();
}

void UseDatabase(const std::string& label, growler::Dynamo& db) {
  CreateCounters(db).value();
  std::cout << label << ": " << ToString(CountOnce(db)) << '\n';
}

void UseCatalog(growler::Dynamo& db, const std::string& warehouse) {
  growler::LocalFiles files;
  growler::Catalog catalog(db, files, growler::SystemEnv(), {.warehouse = warehouse});
  catalog.Initialize().value();
  catalog.CreateNamespace({"shop"}).value();
  const growler::TableName name{{"shop"}, "orders"};
  catalog.CreateTable(name, growler::Schema::Of({{"id", "long"}}).value()).value();
  std::cout << "catalog: " << ToString(catalog.LoadTable(name).value().name) << '\n';
}

// A lost reply makes the client send its update again.
void UseSimulator() {
  namespace sim = growler::sim;
  const sim::Options options{
      .set_up = [](growler::Dynamo& db, growler::Files& /*files*/) { return CreateCounters(db); }};
  const sim::Verdict verdict = sim::Explore(options, [](sim::Race& race) {
    race.Spawn("ada", [&race](sim::Actor& actor) {
      race.Require(CountOnce(actor.dynamo()) != growler::Item{{"n", 2}}, "it counts once");
    });
    race.Run();
  });
  std::cout << "simulator: not always true that " << verdict.claim << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string folder = argv[1];
  growler::Database memory = growler::Database::Open().value();
  UseDatabase("memory", memory);
  growler::Database disk = growler::Database::Open({.directory = folder + "/data"}).value();
  UseDatabase("disk", disk);
  UseDatabase("remote", *growler::Connect(argv[2]).value());
  UseCatalog(disk, folder + "/warehouse");
  UseSimulator();
}
