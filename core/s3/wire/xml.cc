#include "core/s3/wire/xml.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <memory>
#include <utility>

#include <expat.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include "core/base/text.h"
#include "core/s3/wire/errors.h"

namespace growler::s3 {
namespace {

constexpr std::size_t kMaxXmlDepth = 8;
// A completion has 10,000 parts, each with a number, an ETag and a checksum.
constexpr std::size_t kMaxXmlElements = 60'000;

struct XmlTree {
  XML_Parser parser;
  std::vector<XmlElement> open{1};  // The first stands for the document.
  std::size_t elements = 0;

  static XmlTree& Of(void* data) { return *static_cast<XmlTree*>(data); }
  void Stop() const { XML_StopParser(parser, XML_FALSE); }

  static void OnStart(void* data, const char* qualified, const char** /*attributes*/) {
    XmlTree& tree = Of(data);
    const std::string_view name = qualified;
    tree.open.push_back({std::string(name.substr(name.find(':') + 1))});
    if (tree.open.size() > kMaxXmlDepth || ++tree.elements > kMaxXmlElements) tree.Stop();
  }
  static void OnEnd(void* data, const char* /*name*/) {
    std::vector<XmlElement>& open = Of(data).open;
    open[open.size() - 2].children.push_back(std::move(open.back()));
    open.pop_back();
  }
  static void OnText(void* data, const char* text, int size) {
    Of(data).open.back().text.append(text, size);
  }
  static void OnDoctype(void* data, const char* /*name*/, const char* /*system*/,
                        const char* /*public_id*/, int /*has_subset*/) {
    Of(data).Stop();
  }
};

bool NeedsEscape(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte < ' ' || byte == '&' || byte == '<' || byte == '>';
}

}  // namespace

const XmlElement* XmlElement::Child(std::string_view child_name) const {
  const auto found = std::ranges::find(children, child_name, &XmlElement::name);
  return found == children.end() ? nullptr : &*found;
}

std::string_view XmlElement::TextOf(std::string_view child_name) const {
  const XmlElement* child = Child(child_name);
  return child != nullptr ? std::string_view(child->text) : "";
}

Result<XmlElement> ParseXml(std::string_view text, std::string_view root) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  if (!parser) return Refuse(Code::kInternalError);
  XmlTree tree{parser.get()};
  XML_SetUserData(parser.get(), &tree);
  XML_SetElementHandler(parser.get(), XmlTree::OnStart, XmlTree::OnEnd);
  XML_SetCharacterDataHandler(parser.get(), XmlTree::OnText);
  XML_SetStartDoctypeDeclHandler(parser.get(), XmlTree::OnDoctype);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) !=
          XML_STATUS_OK ||
      tree.open.front().children.front().name != root) {
    return Refuse(Code::kMalformedXml);
  }
  return std::move(tree.open.front().children.front());
}

XmlWriter::XmlWriter(std::string_view root, bool has_namespace)
    : text_(
          fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{}{}>", root,
                      has_namespace ? R"( xmlns="http://s3.amazonaws.com/doc/2006-03-01/")" : "")),
      open_{root} {}

XmlWriter& XmlWriter::Open(std::string_view name) {
  text_.append(1, '<').append(name).push_back('>');
  open_.push_back(name);
  return *this;
}

XmlWriter& XmlWriter::Close() {
  text_.append("</").append(open_.back()).push_back('>');
  open_.pop_back();
  return *this;
}

// As S3 does, it writes a control character as a reference, which XML 1.0 does not allow. Clients
// that have such keys ask for encoding-type=url.
XmlWriter& XmlWriter::Text(std::string_view text) {
  if (!IsUtf8(text)) return Text(EscapeControls(text));
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, NeedsEscape) - text.begin();
    text_ += text.substr(0, plain);
    if (plain == text.size()) break;
    const char letter = text[plain];
    if (letter < ' ') {
      text_ += fmt::format("&#x{:x};", static_cast<int>(letter));
    } else {
      text_ += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
    }
    text.remove_prefix(plain + 1);
  }
  return *this;
}

XmlWriter& XmlWriter::Add(std::string_view name, std::string_view text) {
  return Open(name).Text(text).Close();
}

// FormatTime would take most of a listing's time.
XmlWriter& XmlWriter::AddTime(std::string_view name, std::int64_t seconds) {
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  Open(name);
  text_ += fmt::format(FMT_COMPILE("{}-{:02}-{:02}T{:02}:{:02}:{:02}.000Z"),
                       static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count());
  return Close();
}

XmlWriter& XmlWriter::AddOwner(std::string_view name) {
  return Open(name).Add("ID", std::string(64, '0')).Close();
}

HttpResponse XmlWriter::Response(int status) {
  while (!open_.empty()) Close();
  return {status, "Content-Type: application/xml\r\n", std::move(text_)};
}

}  // namespace growler::s3
