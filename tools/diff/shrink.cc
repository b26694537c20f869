#include "tools/diff/shrink.h"

#include <algorithm>
#include <bit>
#include <set>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "tools/diff/placeholders.h"

namespace growler::diff {
namespace {

// The runs of tokens are quadratic in this.
constexpr std::size_t kMostTokens = 64;

// Without these a call might name no table, or a read might lag.
bool IsIndispensable(const std::string& member) {
  return member == "TableName" || member == "ConsistentRead" || member == "BillingMode";
}

// The expression without each run of its tokens, the longest first.
std::vector<Json> ShorterExpressions(const std::string& expression) {
  const std::vector<std::string> tokens = TokensOf(expression);
  std::vector<Json> shorter;
  if (tokens.empty() || tokens.size() > kMostTokens) return shorter;
  for (std::size_t length = tokens.size() - 1; length > 0; --length) {
    for (std::size_t first = 0; first + length <= tokens.size(); ++first) {
      std::string text;
      for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (i < first || i >= first + length) text += tokens[i];
      }
      shorter.emplace_back(text.substr(0, text.find_last_not_of(' ') + 1));
    }
  }
  return shorter;
}

// `json` without each of its parts, the outer ones first.
std::vector<Json> Reductions(const Json& json) {
  std::vector<Json> reductions;
  if (json.is_array()) {
    for (std::size_t i = 0; i < json.size(); ++i) reductions.emplace_back(json).erase(i);
    for (std::size_t i = 0; i < json.size(); ++i) {
      for (Json& part : Reductions(json[i])) reductions.emplace_back(json)[i] = std::move(part);
    }
  }
  if (!json.is_object()) return reductions;
  for (const auto& member : json.items()) {
    if (!IsIndispensable(member.key())) reductions.emplace_back(json).erase(member.key());
  }
  for (const auto& member : json.items()) {
    const std::string& name = member.key();
    for (Json& part : name.ends_with("Expression") ? ShorterExpressions(TextOf(json, name))
                                                   : Reductions(member.value()))
      reductions.emplace_back(json)[name] = std::move(part);
  }
  return reductions;
}

// Without the placeholders and the attribute definitions that nothing uses any more.
Json WithoutLooseEnds(Json body) {
  DropUnusedPlaceholders(body);
  if (!body.contains("AttributeDefinitions")) return body;
  const Json definitions = std::exchange(body["AttributeDefinitions"], Json::array());
  const std::string rest = Dump(body);
  for (const Json& definition : definitions) {
    if (rest.find("\"AttributeName\":" + Dump(Member(definition, "AttributeName"))) !=
        std::string::npos)
      body["AttributeDefinitions"].push_back(definition);
  }
  return body;
}

// What Growler alone makes of some calls, which rules most candidates out at little cost.
struct DryRun {
  explicit DryRun(const std::vector<Call>& calls) {
    const std::unique_ptr<Endpoint> reference = NewReference();
    for (const Call& call : calls) {
      const Reply reply = reference->Send(call).value();
      refusals += reply.error.empty() ? 0 : 1;
      last_outcome = OutcomeOf(reply);
    }
  }

  int refusals = 0;
  std::string last_outcome;
};

class Shrinker {
 public:
  Shrinker(DiffContext& context, Example& example, std::uint64_t attempts)
      : context_(context), example_(example), attempts_(attempts), dry_run_(example.calls) {}

  Status Run(std::vector<Call> shortcut) {
    shortcut.push_back(example_.calls.back());
    GROWLER_ASSIGN_OR_RETURN(bool repeats, Replay(std::move(shortcut)));
    if (!repeats) {
      GROWLER_ASSIGN_OR_RETURN(repeats, Replay(example_.calls));
    }
    for (changed_ = repeats; std::exchange(changed_, false) && !gave_up_;) {
      GROWLER_RETURN_IF_ERROR(DropCalls());
      for (std::size_t i = example_.calls.size(); i-- > 0;) GROWLER_RETURN_IF_ERROR(Reduce(i));
    }
    if (!gave_up_)
      example_.shrinking = repeats ? Shrinking::kLocalMinimum : Shrinking::kUnrepeatable;
    return {};
  }

 private:
  // Runs of calls, of ever smaller length. A table's creation goes only alone, as others need it.
  Status DropCalls() {
    const std::vector<Call>& calls = example_.calls;
    for (std::size_t length = std::bit_ceil(calls.size()); length > 0; length /= 2) {
      for (std::size_t first = 0; first + 1 < calls.size() && !gave_up_;) {
        std::vector<Call> rest;
        for (std::size_t i = 0; i < calls.size(); ++i) {
          const bool needed =
              i + 1 == calls.size() || (length > 1 && calls[i].operation == "CreateTable");
          if (needed || i < first || i >= first + length) rest.push_back(calls[i]);
        }
        GROWLER_ASSIGN_OR_RETURN(const bool taken, Try(std::move(rest)));
        if (!taken) first += length;
      }
    }
    return {};
  }

  Status Reduce(std::size_t position) {
    const auto reductions = [&] {
      return position < example_.calls.size() ? Reductions(example_.calls[position].body)
                                              : std::vector<Json>();
    };
    std::vector<Json> bodies = reductions();
    for (std::size_t i = 0; i < bodies.size() && !gave_up_;) {
      bool taken = false;
      for (const Json& body : std::vector<Json>{WithoutLooseEnds(bodies[i]), bodies[i]}) {
        if (taken) break;
        std::vector<Call> calls = example_.calls;
        calls[position].body = body;
        GROWLER_ASSIGN_OR_RETURN(taken, Try(std::move(calls)));
      }
      if (taken) {
        bodies = reductions();
      } else {
        ++i;
      }
    }
    return {};
  }

  static std::string TextOfCalls(const std::vector<Call>& calls) {
    std::string text;
    for (const Call& call : calls) text += call.operation + Dump(call.body);
    return text;
  }

  Result<bool> Try(std::vector<Call> calls) {
    const std::string text = TextOfCalls(calls);
    if (text == TextOfCalls(example_.calls) ||
        !tried_.insert(std::hash<std::string>()(text)).second)
      return false;
    const DryRun dry_run(calls);
    if (dry_run.refusals > dry_run_.refusals || dry_run.last_outcome != dry_run_.last_outcome)
      return false;
    return Replay(std::move(calls));
  }

  // Takes the calls as the example, if their first disagreement is of its kind.
  Result<bool> Replay(std::vector<Call> calls) {
    gave_up_ = attempts_ == 0;
    if (gave_up_) return false;
    --attempts_;
    DiffRun diff_run(context_);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      GROWLER_ASSIGN_OR_RETURN(std::optional<Disagreement> found, diff_run.Play(calls[i]));
      if (!found) continue;
      if (found->difference.kind != example_.disagreement.difference.kind) return false;
      calls.resize(i + 1);
      dry_run_ = DryRun(calls);
      example_ = {std::move(calls), std::move(*found)};
      return changed_ = true;
    }
    return false;
  }

  DiffContext& context_;
  Example& example_;
  std::uint64_t attempts_;
  DryRun dry_run_;
  std::set<std::size_t> tried_;
  bool changed_ = false;
  bool gave_up_ = false;
};

}  // namespace

Status Shrink(DiffContext& context, Example& example, std::vector<Call> shortcut,
              std::uint64_t attempts) {
  return Shrinker(context, example, attempts).Run(std::move(shortcut));
}

}  // namespace growler::diff
