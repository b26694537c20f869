// An input is the XML of a request, whose root is Delete. What is accepted is the same once it has
// been written out again.

#include <string>

#include "core/base/check.h"
#include "core/s3/wire/xml.h"
#include "fuzz/support/target.h"

namespace growler::fuzz {
namespace {

// Without its namespace, a name may not be one.
void WriteContents(const s3::XmlElement& element, s3::XmlWriter& xml) {
  xml.Text(element.text);
  for (const s3::XmlElement& child : element.children) {
    WriteContents(child, xml.Open("Child"));
    xml.Close();
  }
}

bool HaveSameTexts(const s3::XmlElement& one, const s3::XmlElement& other) {
  return one.text == other.text && std::ranges::equal(one.children, other.children, HaveSameTexts);
}

}  // namespace

void Try(std::string_view input) {
  const Result<s3::XmlElement> root = s3::ParseXml(input, "Delete");
  if (!root) return;
  s3::XmlWriter xml("Delete");
  WriteContents(*root, xml);
  GROWLER_CHECK(HaveSameTexts(*root, s3::ParseXml(xml.Response().body, "Delete").value()));
}

}  // namespace growler::fuzz
