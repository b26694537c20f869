#include <iostream>

#include <growler/database.h>

int main() {
  using namespace growler;
  // In memory. Open({.directory = "data"}) keeps the tables in RocksDB.
  Database db = Database::Open().value();
  db.CreateTable({.table = "jobs",
                  .attributes = {{"id", ScalarType::kString}},
                  .key_schema = {{"id", KeyType::kHash}},
                  .billing_mode = BillingMode::kPayPerRequest})
      .value();
  db.PutItem({.table = "jobs", .item = {{"id", "j1"}, {"priority", 3}}}).value();

  for (const char* worker : {"ada", "bob"}) {
    const auto claim = db.UpdateItem({.table = "jobs",
                                      .key = {{"id", "j1"}},
                                      .update = "SET worker = :me",
                                      .condition = "attribute_not_exists(worker)",
                                      .values = {{":me", worker}},
                                      .return_values = ReturnValues::kAllNew});
    std::cout << (claim ? ToString(*claim->attributes) : claim.error().message) << '\n';
  }
}
