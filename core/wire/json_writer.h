#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/model/byte_sink.h"

namespace growler::wire {

// Appends JSON to one string, and puts in the commas.
class JsonWriter {
 public:
  void BeginObject() { Open('{'); }
  void EndObject() { Close('}'); }
  void BeginArray() { Open('['); }
  void EndArray() { Close(']'); }

  void Key(std::string_view key) {
    String(key);
    EndKey();
  }
  void String(std::string_view text);
  // The same for a text that is known to need no escapes.
  void PlainKey(std::string_view key) {
    PlainString(key);
    EndKey();
  }
  void PlainString(std::string_view text) {
    char* next = StartValue(text.size() + 2);
    *next = '"';
    *std::ranges::copy(text, next + 1).out = '"';
  }
  // A number, true or false.
  void Raw(std::string_view json) { std::ranges::copy(json, StartValue(json.size())); }

  std::string Finish() { return text_.Finish(); }

 private:
  void Open(char bracket) {
    *StartValue(1) = bracket;
    after_value_ = false;
  }
  void Close(char bracket) {
    *text_.Extend(1) = bracket;
    after_value_ = true;
  }
  void EndKey() {
    *text_.Extend(1) = ':';
    after_value_ = false;
  }

  char* StartValue(std::size_t bytes) {
    if (after_value_) *text_.Extend(1) = ',';
    after_value_ = true;
    return text_.Extend(bytes);
  }

  ByteSink text_;
  bool after_value_ = false;
};

}  // namespace growler::wire
