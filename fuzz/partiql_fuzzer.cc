// An input is a series of statements, one to a line. Each runs alone, in a batch and in a
// transaction against one small table, with a string for each of its parameters. From a line that
// starts with "@", the rest of the input is a next token, before base64, for the statement before.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/expression/condition.h"
#include "core/partiql/lowered.h"
#include "core/partiql/parser.h"
#include "fuzz/support/scratch_engine.h"
#include "fuzz/support/target.h"

namespace growler::fuzz {
namespace {

using namespace partiql;

void Fill(ScratchEngine& empty) {
  Dynamo& dynamo = *empty.engine;
  GROWLER_CHECK(dynamo.CreateTable(
      {.table = "ttt",
       .attributes = {{"p", ScalarType::kString},
                      {"s", ScalarType::kNumber},
                      {"g", ScalarType::kString}},
       .key_schema = {{"p", KeyType::kHash}, {"s", KeyType::kRange}},
       .global_indexes = {{"ggg", {{"g", KeyType::kHash}}, {ProjectionType::kAll}}},
       .billing_mode = BillingMode::kPayPerRequest}));
  for (int i = 0; i < 6; ++i) {
    const Item item{{"p", i < 4 ? "a" : "b"},
                    {"s", i},
                    {"g", i % 2 == 0 ? "a" : "b"},
                    {"l", List{1, Item{{"k", StringSet{"x", "y"}}}}}};
    GROWLER_CHECK(dynamo.PutItem({.table = "ttt", .item = item}));
  }
}

template <typename T>
bool Succeeded(const Result<T>& reply) {
  GROWLER_CHECK(reply || (!reply.error().outcome_unknown() && IsUtf8(reply.error().message)));
  return reply.has_value();
}

Result<std::vector<Item>> RowsOf(Dynamo& dynamo, ExecuteStatementRequest request) {
  std::vector<Item> rows;
  do {
    GROWLER_ASSIGN_OR_RETURN(const ExecuteStatementResponse page, dynamo.Send(request));
    if (page.items) rows.insert(rows.end(), page.items->begin(), page.items->end());
    request.next_token = page.next_token;
  } while (request.next_token);
  return rows;
}

// However a SELECT is split into ranges and pages, it must find what a scan with its filter finds.
void CheckRows(Dynamo& dynamo, const Statement& statement, const Lowered& select) {
  const std::vector<Item> rows = RowsOf(dynamo, {.statement = statement, .limit = 2}).value();
  ScanRequest scan{select.table()};
  if (select.index() != nullptr) scan.index = *select.index();
  std::vector<Item> expected;
  do {
    const Page page = dynamo.Scan(scan).value();
    for (const Item& item : page.items) {
      if (!select.where || Holds(*select.where, item)) expected.push_back(select.RowOf(item));
    }
    scan.exclusive_start_key = page.last_evaluated_key;
  } while (scan.exclusive_start_key);
  GROWLER_CHECK(std::ranges::is_permutation(rows, expected));
}

// A token may skip rows, but it must not reorder them or lead to others.
void CheckToken(Dynamo& dynamo, const Statement& select, std::string_view token) {
  const auto rest = RowsOf(dynamo, {.statement = select, .next_token = EncodeBase64(token)});
  if (!Succeeded(rest)) return;
  const std::vector<Item> all = RowsOf(dynamo, {select}).value();
  GROWLER_CHECK(rest->size() <= all.size() &&
                std::equal(rest->rbegin(), rest->rend(), all.rbegin()));
}

template <typename TypedRequest>
bool Run(ScratchEngine& scratch, TypedRequest request, bool may_write) {
  const MemoryStorage::State before = scratch.storage.Save();
  const bool ran = Succeeded(scratch.engine->Send(std::move(request)));
  GROWLER_CHECK((ran && may_write) || scratch.storage.Save() == before);
  return ran;
}

// Returns the statement if it is a SELECT that ran.
std::optional<Statement> TryStatement(ScratchEngine& scratch, std::string_view text) {
  Result<Syntax> syntax = Parse(text);
  const List parameters(syntax ? syntax->parameter_count : 0, "a");
  Statement statement{std::string(text)};
  if (!parameters.empty()) statement.parameters = parameters;
  const Outline outline = OutlineOf(text);
  const bool may_write = syntax && outline.writes;
  const bool ran = Run(scratch, ExecuteStatementRequest{statement}, may_write);
  if (!syntax) {
    GROWLER_CHECK(!ran);
    return std::nullopt;
  }
  Run(scratch, BatchExecuteStatementRequest{{statement}}, may_write);
  Run(scratch, ExecuteTransactionRequest{{statement}}, may_write);

  // Locks are taken by the outline.
  Lowered lowered(std::move(*syntax));
  if (!lowered.Lower(parameters)) return std::nullopt;
  GROWLER_CHECK(outline.writes == (lowered.verb() != Verb::kSelect) &&
                outline.table == lowered.table());
  if (!ran || outline.writes) return std::nullopt;
  CheckRows(*scratch.engine, statement, lowered);
  return statement;
}

}  // namespace

void Try(std::string_view input) {
  static const MemoryStorage::State kContents = ContentsAfter(Fill);
  ScratchEngine scratch(kContents);
  std::optional<Statement> select;
  while (!input.empty() && !input.starts_with('@')) select = TryStatement(scratch, TakeLine(input));
  if (select && !input.empty()) CheckToken(*scratch.engine, *select, input.substr(1));
}

}  // namespace growler::fuzz
