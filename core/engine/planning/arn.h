// Amazon Resource Names. One database answers for every region and account: it writes fixed ones
// into the names that it gives out, and finds its tables under any.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace growler::engine {

inline constexpr std::string_view kRegion = "us-east-1";
inline constexpr std::string_view kAccount = "123456789012";

// The least is that of a stream's or a backup's.
inline constexpr std::size_t kMinArnLength = 37;
inline constexpr std::size_t kMaxArnLength = 1024;

// arn:PARTITION:dynamodb:REGION:ACCOUNT:table/TABLE, or that and /KIND/NAME.
struct Arn {
  std::string_view table;
  std::string_view kind;  // "index", "stream" or "backup". Empty for the table itself.
  std::string_view name;
  std::string_view account = kAccount;
};

std::optional<Arn> ParseArn(std::string_view text);
std::string ToString(const Arn& arn);

// The name in a table's ARN. Any other text is returned as it is.
std::string_view TableNameIn(std::string_view name_or_arn);

}  // namespace growler::engine
