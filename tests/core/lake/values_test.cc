#include "core/lake/rows/values.h"

#include <gtest/gtest.h>

#include "core/lake/rows/keys.h"
#include "tests/support/results.h"

namespace growler::lake {
namespace {

std::optional<std::string> CellOf(std::string_view type, std::string_view text) {
  const Encoding encoding = Must(ParseEncoding(type));
  std::string cell;
  if (!AppendValue(cell, {KindOfText(encoding.type), text}, encoding)) return std::nullopt;
  return cell;
}

TEST(LakeValues, HashesAreThoseOfIcebergsSpecification) {
  for (const auto& [type, text, hash] :
       std::initializer_list<std::tuple<const char*, const char*, int>>{
           {"int", "34", 2017239379},
           {"long", "34", 2017239379},
           {"decimal(4,2)", "14.20", -500754589},
           {"date", "2017-11-16", -653330422},
           {"time", "22:31:08", -662762989},
           {"timestamp", "2017-11-16T22:31:08", -2047944441},
           {"timestamptz", "2017-11-16T14:31:08-08:00", -2047944441},
           {"string", "iceberg", 1210000089},
           {"binary", "AAECAw==", -188683207}}) {
    EXPECT_EQ(IcebergHash(CellOf(type, text).value(), ParseType(type).value()), hash) << type;
  }
}

TEST(LakeValues, KeysKeepTheOrderOfValuesAndNoneBeginsAnother) {
  using Texts = std::vector<std::string>;
  for (const auto& [type, texts] : std::initializer_list<std::pair<const char*, Texts>>{
           {"long", {"-9223372036854775808", "-1", "0", "255", "256"}},
           {"decimal(38,1)", {"-1e30", "-0.1", "0", "1e18", "1e30"}},
           {"string", {"", std::string(1, '\0'), std::string(2, '\0'), "\1", "a", "ab", "é"}}}) {
    std::string previous;
    for (const std::string& text : texts) {
      std::string key;
      AppendOrderedCell(key, CellOf(type, text).value(), ParseType(type).value());
      EXPECT_LT(previous, key) << text;
      EXPECT_TRUE(previous.empty() || !key.starts_with(previous)) << text;
      previous = key;
    }
  }
}

TEST(LakeValues, WhatDoesNotFitIsRefusedAndNotRounded) {
  for (const auto& [type, text] : std::initializer_list<std::pair<const char*, const char*>>{
           {"int", "2147483648"},
           {"long", "1.5"},
           {"double", "1e999"},
           {"decimal(4,2)", "0.001"},
           {"decimal(4,2)", "100"},
           {"decimal(3,2):base64", "BYw="},
           {"date", "2023-02-29"},
           {"time", "24:00:00"},
           {"timestamp", "2020-01-01T00:00:00.0000001"},
           {"timestamp", "2020-01-01T00:00:00Z"},
           {"timestamptz", "2020-01-01T00:00:00"},
           {"binary", "not base64"}}) {
    EXPECT_EQ(CellOf(type, text), std::nullopt) << type << ' ' << text;
  }
}

}  // namespace
}  // namespace growler::lake
