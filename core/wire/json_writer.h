#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/byte_sink.h"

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
  [[gnu::always_inline]] void PlainKey(std::string_view key) {
    PlainString(key);
    EndKey();
  }
  [[gnu::always_inline]] void PlainString(std::string_view text) {
    char* quoted = StartValue(text.size() + 2);
    quoted[0] = quoted[text.size() + 1] = '"';
    std::char_traits<char>::copy(quoted + 1, text.data(), text.size());
  }
  // A number, true or false.
  void Raw(std::string_view json) { json.copy(StartValue(json.size()), json.size()); }

  std::string Finish() { return text_.Finish(); }

 private:
  void Open(char bracket) {
    *StartValue(1) = bracket;
    after_value_ = false;
  }
  void Close(char bracket) {
    text_.Add(bracket);
    after_value_ = true;
  }
  void EndKey() {
    text_.Add(':');
    after_value_ = false;
  }

  [[gnu::always_inline]] char* StartValue(std::size_t bytes) {
    if (after_value_) text_.Add(',');
    after_value_ = true;
    return text_.Extend(bytes);
  }

  ByteSink text_;
  bool after_value_ = false;
};

}  // namespace growler::wire
