// What most units of an unoptimised clang build would each parse, instantiate and compile.
// Every unit sees these names there, and is compiled again when one of these headers changes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <shared_mutex>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>
#ifdef GROWLER_PRECOMPILE_GTEST
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#endif

#include "core/base/check.h"
#include "core/codec/json.h"
#include "growler/dynamo.h"
#include "growler/env.h"
#include "growler/files.h"

// Nothing calls these functions. They instantiate the templates that most units use.
namespace growler::precompiled {

template <typename... Types>
void UseValues() {
  const auto use = []<typename T>(T value) {
    T copy = value;
    copy = value;
    value = std::move(copy);
    Result<T> result = value;
    result = Result<T>(std::move(value));
    result = Result<T>(Failure(Error()));
  };
  (use(Types()), ...);
}

template <typename... Requests>
void UseRequests(Dynamo& dynamo) {
  UseValues<Requests..., typename Requests::Response...>();
  ((void)dynamo.Send(Requests()), ...);
}

inline void UseDynamo(Dynamo& dynamo) {
  UseRequests<GetItemRequest, PutItemRequest, UpdateItemRequest, DeleteItemRequest, QueryRequest,
              ScanRequest, TransactWriteItemsRequest, CreateTableRequest, DescribeTableRequest>(
      dynamo);
  UseValues<bool, std::int64_t, std::string, std::optional<std::string>, std::vector<std::string>,
            Value, Item, std::optional<Item>, std::vector<Item>, TableDescription, Response>();
}

inline void UseJson(Json& json, const std::string& text) {
  UseValues<Json, TextsByName, Ids>();
  json = {{"text", text}, {"number", std::int64_t{1}}, {"list", Json::array()}};
  json["equal"] = json == Json::parse(text);
  json[text].push_back(json.at("text").get<std::string>() + json.dump());
  for (const auto& member : json.items()) json.erase(member.key());
}

}  // namespace growler::precompiled
