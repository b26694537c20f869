#pragma once

#include "growler/catalog.h"

namespace growler::catalog {

class MetadataCache;

// All that an operation of the catalog stands on.
struct CatalogContext {
  Dynamo& dynamo;
  Files& files;
  Env& env;
  const CatalogOptions& options;
  MetadataCache* cache = nullptr;
};

}  // namespace growler::catalog
