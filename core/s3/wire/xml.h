#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/codec/http.h"
#include "growler/result.h"

namespace growler::s3 {

// An element of a request, without its attributes and its namespace.
struct XmlElement {
  std::string name;
  std::string text;
  std::vector<XmlElement> children;

  // The first of that name, or null.
  [[nodiscard]] const XmlElement* Child(std::string_view child_name) const;
  // Empty without such a child.
  [[nodiscard]] std::string_view TextOf(std::string_view child_name) const;
};

// MalformedXML unless the root has that name. So is a document type, and a document that is deeper
// or larger than any request.
Result<XmlElement> ParseXml(std::string_view text, std::string_view root);

class XmlWriter {
 public:
  static constexpr bool kNoNamespace = false;

  // Each name must outlive the writer.
  explicit XmlWriter(std::string_view root, bool has_namespace = true);

  XmlWriter& Open(std::string_view name);
  XmlWriter& Close();
  XmlWriter& Text(std::string_view text);
  XmlWriter& Add(std::string_view name, std::string_view text);
  XmlWriter& AddUnlessEmpty(std::string_view name, std::string_view text) {
    return text.empty() ? *this : Add(name, text);
  }
  template <std::integral Number>
  XmlWriter& Add(std::string_view name, Number number) {
    if constexpr (std::same_as<Number, bool>) {
      return Add(name, number ? "true" : "false");
    } else {
      return Add(name, std::to_string(number));
    }
  }
  XmlWriter& AddTime(std::string_view name, std::int64_t seconds);
  // The one account that owns everything.
  XmlWriter& AddOwner(std::string_view name = "Owner");

  // It closes what is open. Nothing can be added afterwards.
  HttpResponse Response(int status = 200);

 private:
  std::string text_;
  std::vector<std::string_view> open_;
};

}  // namespace growler::s3
