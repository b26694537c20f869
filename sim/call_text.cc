#include "sim/call_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <variant>

#include <fmt/format.h>

#include "core/expression/lexer.h"
#include "core/model/overloaded.h"

namespace growler::sim {
namespace {

using expression::Token;

bool IsUuid(std::string_view text) {
  const auto fits = [](unsigned char letter, char wanted) {
    return wanted == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  return std::ranges::equal(text, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), fits);
}

std::string Numbered(char prefix, const std::string& text, auto& numbers) {
  return fmt::format("{}{}", prefix, numbers.try_emplace(text, numbers.size() + 1).first->second);
}

// Describes the elements from first to last, which is the order in which things get their numbers.
template <typename Range, typename Describe>
std::string JoinEach(const Range& elements, const Describe& describe) {
  std::vector<std::string> parts;
  parts.reserve(elements.size());
  for (const auto& element : elements) parts.push_back(describe(element));
  return fmt::to_string(fmt::join(parts, ", "));
}

bool StartsSection(const Token& token) {
  return token.Is("SET") || token.Is("REMOVE") || token.Is("ADD") || token.Is("DELETE");
}

}  // namespace

// An expression with its placeholders filled in.
class CallText::Expression {
 public:
  Expression(CallText& owner, std::string_view text, const Names& names, const Item& values)
      : owner_(owner), tokens_(expression::Tokenize(text)), names_(names), values_(values) {}

  std::string Whole() { return Spell(0, tokens_.size() - 1); }

  // Of an update: without the clauses on attributes that the vocabulary leaves out.
  std::string ShownClauses() {
    std::string text;
    std::string separator;
    for (std::size_t at = 0; tokens_[at].kind != Token::Kind::kEnd;) {
      if (StartsSection(tokens_[at])) separator = fmt::format(" {} ", tokens_[at].text);
      const std::size_t begin = at + 1;
      at = EndOfClause(begin);
      if (owner_.vocabulary_.name_attribute(AttributeOf(tokens_[begin])).empty()) continue;
      text += std::exchange(separator, ", ");
      text += Spell(begin, at);
    }
    return text;
  }

 private:
  [[nodiscard]] std::size_t EndOfClause(std::size_t at) const {
    for (int depth = 0; tokens_[at].kind != Token::Kind::kEnd; ++at) {
      if (depth == 0 && (tokens_[at].Is(",") || StartsSection(tokens_[at]))) break;
      if (tokens_[at].Is("(")) ++depth;
      if (tokens_[at].Is(")")) --depth;
    }
    return at;
  }

  [[nodiscard]] std::string_view AttributeOf(const Token& token) const {
    const auto name = names_.find(token.text);
    return name != names_.end() ? std::string_view(name->second) : token.text;
  }

  std::string Spell(std::size_t begin, std::size_t end) {
    std::string text;
    for (std::size_t at = begin; at < end; ++at) {
      const Token& token = tokens_[at];
      if (at > begin && std::to_address(tokens_[at - 1].text.end()) != token.text.data()) {
        text += ' ';
      }
      if (const Value* value = values_.Find(token.text)) {
        text += owner_.Show(*value);
      } else {
        const std::string_view short_name = owner_.vocabulary_.name_attribute(AttributeOf(token));
        text += short_name.empty() ? AttributeOf(token) : short_name;
      }
    }
    return text;
  }

  CallText& owner_;
  std::vector<Token> tokens_;
  const Names& names_;
  const Item& values_;
};

std::vector<std::string> CallText::Lines(const Call& call) {
  using Lines = std::vector<std::string>;
  return std::visit(Overloaded{
                        [&](const DynamoCall& dynamo) { return DynamoLines(dynamo); },
                        [&](const FileCall& file) { return Lines{FileLine(file)}; },
                        [](const SleepCall& sleep) {
                          return Lines{fmt::format("sleep {} ms", sleep.duration.count())};
                        },
                    },
                    call);
}

std::vector<std::string> CallText::DynamoLines(const DynamoCall& call) {
  const auto* gets = std::get_if<TransactGetItemsRequest>(&call.request);
  if (gets != nullptr && gets->gets.size() > 1 && call.reply) {
    return GetLines(*gets, std::get<TransactGetItemsResponse>(*call.reply));
  }
  std::vector<std::string> lines{std::string(OperationOf(call.request))};
  if (const std::string arguments = Arguments(call.request); !arguments.empty()) {
    lines.front() += ' ' + arguments;
  }
  if (const auto* transaction = std::get_if<TransactWriteItemsRequest>(&call.request)) {
    static constexpr std::array kActionNames{"Put", "Update", "Delete", "ConditionCheck"};
    for (const TransactAction& action : transaction->actions) {
      const std::string arguments =
          std::visit([&](const auto& write) { return Arguments(write); }, action);
      lines.push_back(fmt::format("  {} {}", kActionNames.at(action.index()), arguments));
    }
  }
  lines.front() += " -> " + Reply(call.reply);
  return lines;
}

std::vector<std::string> CallText::GetLines(const TransactGetItemsRequest& request,
                                            const TransactGetItemsResponse& response) {
  std::vector<std::string> lines{std::string(TransactGetItemsRequest::kOperation)};
  for (std::size_t i = 0; i < request.gets.size(); ++i) {
    lines.push_back(fmt::format("  {} -> {}", vocabulary_.name_item(request.gets[i].key),
                                Show(response.responses.at(i).item)));
  }
  return lines;
}

std::string CallText::FileLine(const FileCall& call) {
  static constexpr std::array kNames{"read file", "write file", "list files in", "delete file"};
  std::string line = fmt::format("{} {}", kNames.at(static_cast<std::size_t>(call.kind)),
                                 Numbered('f', call.url, files_));
  if (call.error) line += fmt::format(" -> {}", NameOf(call.error->code));
  return line;
}

std::string CallText::Arguments(const Request& request) {
  const auto name_item = [&](const GetItemRequest& get) { return vocabulary_.name_item(get.key); };
  return std::visit(
      Overloaded{
          name_item,
          [&](const PutItemRequest& put) { return Arguments(put); },
          [&](const UpdateItemRequest& update) { return Arguments(update); },
          [&](const DeleteItemRequest& remove) { return Arguments(remove); },
          [&](const TransactGetItemsRequest& gets) { return JoinEach(gets.gets, name_item); },
          [&](const QueryRequest& query) {
            const std::string condition = query.key_condition.value_or("");
            return Expression(*this, condition, query.names, query.values).Whole();
          },
          [](const auto&) { return std::string(); },
      },
      request);
}

std::string CallText::Arguments(const PutItemRequest& put) {
  const std::string text = vocabulary_.name_item(put.item) + ' ' + Show(std::optional(put.item));
  return text + Condition(put);
}

std::string CallText::Arguments(const UpdateItemRequest& update) {
  std::string text = vocabulary_.name_item(update.key);
  if (update.update) {
    text += Expression(*this, *update.update, update.names, update.values).ShownClauses();
  }
  return text + Condition(update);
}

std::string CallText::Arguments(const DeleteItemRequest& remove) {
  return vocabulary_.name_item(remove.key) + Condition(remove);
}

std::string CallText::Arguments(const ConditionCheck& check) {
  return vocabulary_.name_item(check.key) + Condition(check);
}

template <typename Write>
std::string CallText::Condition(const Write& write) {
  if (!write.condition) return "";
  return " if " + Expression(*this, *write.condition, write.names, write.values).Whole();
}

std::string CallText::Reply(const Result<Response>& reply) {
  if (!reply) {
    const Error& error = reply.error();
    if (error.reasons.empty()) return std::string(NameOf(error.code));
    const auto code_of = [](const CancellationReason& reason) { return reason.code; };
    return fmt::format("{} [{}]", NameOf(error.code), JoinEach(error.reasons, code_of));
  }
  const auto show_item = [&](const GetItemResponse& get) { return Show(get.item); };
  return std::visit(
      Overloaded{
          show_item,
          [&](const TransactGetItemsResponse& gets) { return JoinEach(gets.responses, show_item); },
          [&](const Page& page) { return '[' + JoinEach(page.items, vocabulary_.name_item) + ']'; },
          [](const auto&) { return std::string("ok"); },
      },
      *reply);
}

std::string CallText::Show(const std::optional<Item>& item) {
  if (!item) return "none";
  std::vector<std::string> shown;
  for (const auto& [name, value] : *item) {
    if (const std::string_view short_name = vocabulary_.name_attribute(name); !short_name.empty()) {
      shown.push_back(fmt::format("{}: {}", short_name, Show(value)));
    }
  }
  return fmt::format("{{{}}}", fmt::join(shown, ", "));
}

std::string CallText::Show(const Value& value) {
  if (const auto* text = value.As<std::string>()) {
    if (IsUuid(*text)) return Numbered('v', *text, uuids_);
    if (text->find("://") != std::string::npos) return Numbered('f', *text, files_);
  }
  return ToString(value);
}

}  // namespace growler::sim
