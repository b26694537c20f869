#include "sim/report/call_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <variant>

#include "core/base/overloaded.h"

namespace growler::sim {
namespace {

bool IsUuid(std::string_view text) {
  const auto fits = [](unsigned char letter, char wanted) {
    return wanted == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  return std::ranges::equal(text, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), fits);
}

std::string Numbered(char prefix, const std::string& text, auto& numbers) {
  return fmt::format("{}{}", prefix, numbers.try_emplace(text, numbers.size() + 1).first->second);
}

}  // namespace

Vocabulary PlainVocabulary(const DetailedLog& details) {
  const auto name_item = [&details](std::string_view table, const Item& item) {
    if (table.starts_with(kBucketScheme))
      return fmt::format("{}/{}", table, *item.Find<std::string>(kObjectKey));
    const auto key = details.key_attributes.find(table);
    if (key == details.key_attributes.end()) return std::string(table) + ToString(item);
    return fmt::format("{}[{}]", table, JoinEach(key->second, [&item](const std::string& name) {
                         const Value* value = item.Find(name);
                         return value != nullptr ? ToString(*value) : "?";
                       }));
  };
  return {name_item, [](std::string_view attribute) { return attribute; }};
}

std::string InShortWords(std::string_view digits) {
  return fmt::format("{} {} {}", digits.substr(0, 6), digits.substr(6, 5), digits.substr(11, 5));
}

std::string_view PrefixOf(PendingCall::Phase phase) {
  constexpr std::array kPhaseNames{"", "resent ", "unawaited ", "end of "};
  return kPhaseNames.at(static_cast<std::size_t>(phase));
}

std::vector<CallLine> CallText::Describe(const Call& call) {
  using CallLines = std::vector<CallLine>;
  return std::visit(
      Overloaded{
          [](std::monostate) { return CallLines(); },
          [&](const LoggedCall& logged) { return logged.call->Describe(*this, logged.phase); },
          [](const ClockCall& clock) {
            return CallLines{{"read the clock", fmt::format("{} ms", clock.since_start.count())}};
          },
          [](StartCall) { return CallLines{{"starts"}}; },
          [](TimersCall) { return CallLines{{"a timer fires while its request is under way"}}; },
          [](const SleepCall& sleep) {
            return CallLines{{fmt::format("sleep {} ms", sleep.duration.count())}};
          },
      },
      call);
}

std::string CallText::ShowFile(const std::string& url) {
  return vocabulary_.number_files ? Numbered('f', url, files_) : url;
}

std::string CallText::Show(const Item& item) {
  std::vector<std::string> shown;
  for (const auto& [name, value] : item) {
    if (const std::string_view short_name = vocabulary_.name_attribute(name); !short_name.empty()) {
      shown.push_back(fmt::format("{}: {}", short_name, ShowValue(value)));
    }
  }
  return fmt::format("{{{}}}", fmt::join(shown, ", "));
}

std::string CallText::ShowValue(const Value& value) {
  if (const auto* text = value.As<std::string>()) {
    if (vocabulary_.number_uuids && IsUuid(*text)) return Numbered('v', *text, uuids_);
    if (vocabulary_.number_files && text->find("://") != std::string::npos) {
      return Numbered('f', *text, files_);
    }
  }
  return ToString(value);
}

}  // namespace growler::sim
