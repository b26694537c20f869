#include "tools/cli/catalog_store.h"

#include <utility>

#include "core/catalog/names.h"
#include "growler/database.h"
#include "growler/remote.h"
#include "store/data_directory.h"

namespace growler::cli {

Result<std::unique_ptr<Dynamo>> OpenCatalogStore(const std::string& data,
                                                 const std::string& endpoint,
                                                 IfMissing if_missing) {
  if (data.empty() == endpoint.empty()) {
    return catalog::BadArgument("Give either --data DIR or --endpoint URL");
  }
  if (data.empty()) return Connect(endpoint);
  if (if_missing == IfMissing::kFail && DataDirectory::IsVacant(data)) {
    return Fail(ErrorCode::kResourceNotFound, "{} holds no database", data);
  }
  GROWLER_ASSIGN_OR_RETURN(Database database, Database::Open({.directory = data, .sync = true}));
  return std::make_unique<Database>(std::move(database));
}

Result<TableName> ToTableName(const std::string& dotted) {
  TableName name{.parent = catalog::SplitLevels(dotted)};
  name.name = std::move(name.parent.back());
  name.parent.pop_back();
  GROWLER_RETURN_IF_ERROR(catalog::CheckName(name));
  return name;
}

}  // namespace growler::cli
