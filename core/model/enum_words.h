// How DynamoDB spells each enumerator, in the order in which its error messages list them.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "growler/enums.h"

namespace growler {

template <typename E>
struct Word {
  E value;
  std::string_view text;
};

constexpr auto WordsOf(ReturnValues /*tag*/) {
  using enum ReturnValues;
  return std::to_array<Word<ReturnValues>>({{kAllNew, "ALL_NEW"},
                                            {kUpdatedOld, "UPDATED_OLD"},
                                            {kAllOld, "ALL_OLD"},
                                            {kNone, "NONE"},
                                            {kUpdatedNew, "UPDATED_NEW"}});
}

constexpr auto WordsOf(ReturnOnFailure /*tag*/) {
  using enum ReturnOnFailure;
  return std::to_array<Word<ReturnOnFailure>>({{kAllOld, "ALL_OLD"}, {kNone, "NONE"}});
}

constexpr auto WordsOf(ReturnCapacity /*tag*/) {
  using enum ReturnCapacity;
  return std::to_array<Word<ReturnCapacity>>(
      {{kIndexes, "INDEXES"}, {kTotal, "TOTAL"}, {kNone, "NONE"}});
}

constexpr auto WordsOf(ReturnMetrics /*tag*/) {
  using enum ReturnMetrics;
  return std::to_array<Word<ReturnMetrics>>({{kSize, "SIZE"}, {kNone, "NONE"}});
}

constexpr auto WordsOf(Select /*tag*/) {
  using enum Select;
  return std::to_array<Word<Select>>({{kSpecificAttributes, "SPECIFIC_ATTRIBUTES"},
                                      {kCount, "COUNT"},
                                      {kAllAttributes, "ALL_ATTRIBUTES"},
                                      {kAllProjectedAttributes, "ALL_PROJECTED_ATTRIBUTES"}});
}

constexpr auto WordsOf(KeyType /*tag*/) {
  using enum KeyType;
  return std::to_array<Word<KeyType>>({{kHash, "HASH"}, {kRange, "RANGE"}});
}

constexpr auto WordsOf(ScalarType /*tag*/) {
  using enum ScalarType;
  return std::to_array<Word<ScalarType>>({{kBinary, "B"}, {kNumber, "N"}, {kString, "S"}});
}

constexpr auto WordsOf(ProjectionType /*tag*/) {
  using enum ProjectionType;
  return std::to_array<Word<ProjectionType>>(
      {{kAll, "ALL"}, {kInclude, "INCLUDE"}, {kKeysOnly, "KEYS_ONLY"}});
}

constexpr auto WordsOf(BillingMode /*tag*/) {
  using enum BillingMode;
  return std::to_array<Word<BillingMode>>(
      {{kProvisioned, "PROVISIONED"}, {kPayPerRequest, "PAY_PER_REQUEST"}});
}

constexpr auto WordsOf(TableStatus /*tag*/) {
  using enum TableStatus;
  return std::to_array<Word<TableStatus>>({{kCreating, "CREATING"},
                                           {kUpdating, "UPDATING"},
                                           {kDeleting, "DELETING"},
                                           {kActive, "ACTIVE"}});
}

// Empty if the field is unset.
template <typename E>
std::string_view Spell(const Enum<E>& field) {
  for (const auto& [value, text] : WordsOf(E{})) {
    if (field == value) return text;
  }
  return field.unrecognized() == nullptr ? std::string_view() : *field.unrecognized();
}

template <typename E>
Enum<E> ParseEnum(std::string_view word) {
  for (const auto& [value, text] : WordsOf(E{})) {
    if (text == word) return value;
  }
  return Enum<E>::Unrecognized(std::string(word));
}

}  // namespace growler
