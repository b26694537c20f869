#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/base/check.h"
#include "core/wire/json_reader.h"

namespace growler::wire {

// The strings and numbers of a small JSON object, such as a manifest.
class FlatObject {
 public:
  static Result<FlatObject> Parse(std::string_view text) {
    GROWLER_ASSIGN_OR_RETURN(JsonReader json, JsonReader::Parse(text));
    if (json.Peek() != Kind::kObject) {
      return Fail(ErrorCode::kSerialization, "Expected an object but found {}",
                  NameOf(json.Peek()));
    }
    FlatObject object;
    for (json.Take(); json.More();) {
      if (object.size() == kMaxMembers) {
        return Fail(ErrorCode::kSerialization, "The object has more than {} members", kMaxMembers);
      }
      Member& member = object.members_[std::string(json.Take())];
      member.kind = json.Peek();
      if (member.kind == Kind::kString || member.kind == Kind::kNumber) {
        member.text = json.Take();
      } else {
        json.SkipValue();
      }
    }
    return object;
  }

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  // The member's text. Empty if it is absent or of another kind.
  [[nodiscard]] std::string_view String(std::string_view name) const {
    return Text(name, Kind::kString);
  }
  [[nodiscard]] std::string_view Number(std::string_view name) const {
    return Text(name, Kind::kNumber);
  }

 private:
  using Kind = JsonReader::Kind;

  static constexpr std::size_t kMaxMembers = 1000;

  struct Member {
    Kind kind = Kind::kNull;
    std::string text;
  };

  [[nodiscard]] std::string_view Text(std::string_view name, Kind kind) const {
    const auto found = members_.find(name);
    if (found == members_.end() || found->second.kind != kind) return {};
    return found->second.text;
  }

  std::map<std::string, Member, std::less<>> members_;
};

}  // namespace growler::wire
