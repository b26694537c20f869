#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace growler::wire {

// Appends JSON to one string, and puts in the commas.
class JsonWriter {
 public:
  void BeginObject() { Raw("{"); }
  void EndObject() { text_ += '}'; }
  void BeginArray() { Raw("["); }
  void EndArray() { text_ += ']'; }

  void Key(std::string_view key) {
    String(key);
    text_ += ':';
  }
  void String(std::string_view text);
  // A number, true or false.
  void Raw(std::string_view json);

  std::string Finish() { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace growler::wire
