#include "core/lake/table/index_file.h"

#include <array>

#include <gtest/gtest.h>

#include "core/lake/rows/rows.h"
#include "core/model/ordered_bytes.h"
#include "tests/support/results.h"

namespace growler::lake {
namespace {

using namespace std::string_literals;

std::string WithChecksum(std::string bytes) { return bytes += BytesOf(HashBytes(bytes)); }

TEST(IndexFileTest, HasTheBytesThatTheDocsGive) {
  EXPECT_EQ(IndexFile::Encode(std::to_array<IndexFile::Entry>({{"ab", 7}, {"cd", 8}})),
            WithChecksum("GIX1\2\0\0\0\2\0\0\0\7\0\0\0\10\0\0\0abcd"s));
  EXPECT_EQ(IndexFile::Encode(std::to_array<IndexFile::Entry>({{"a", 7}, {"cd", 8}})),
            WithChecksum("GIX1\2\0\0\0\0\0\0\0\7\0\0\0\10\0\0\0\1\0\0\0\3\0\0\0acd"s));
}

TEST(IndexFileTest, RefusesKeysThatRunPastItsEnd) {
  EXPECT_TRUE(Fails(IndexFile::Parse(WithChecksum("GIX1\1\0\0\0\5\0\0\0\7\0\0\0ab"s)),
                    ErrorCode::kCorruption));
}

}  // namespace
}  // namespace growler::lake
