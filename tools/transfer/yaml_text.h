// Reading a YAML file that a person wrote.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <yaml-cpp/yaml.h>

#include "core/base/check.h"
#include "core/codec/saved_text.h"

namespace growler::transfer {

[[noreturn]] inline void RefuseNode(const YAML::Node& node, const std::string& why) {
  throw YAML::Exception(node.Mark(), why);
}

inline std::string TextIn(const YAML::Node& node) {
  if (!node.IsScalar())
    RefuseNode(node, "one line of text is needed here; quote it if it has ': ' or starts with '['");
  return node.Scalar();
}

// The parser's own words do not name these.
inline std::string_view HintForYaml(std::string_view yaml) {
  if (yaml.find("\n\t") != std::string_view::npos) return " (YAML does not indent with tabs)";
  if (yaml.find("\u00a0") != std::string_view::npos) return " (the file has a no-break space)";
  return yaml.starts_with("```") ? " (the file has Markdown's ``` around it)" : "";
}

// Gives the document's mapping to `read`, which may call RefuseNode.
template <typename Read>
auto ParseYaml(std::string yaml, std::string_view usual_key, const Read& read)
    -> decltype(read(YAML::Node())) {
  GROWLER_ASSIGN_OR_RETURN(yaml, DecodeText(yaml));
  // yaml-cpp does not take CR alone for a line break, though YAML does.
  if (yaml.find('\n') == std::string::npos) std::ranges::replace(yaml, '\r', '\n');
  try {
    const YAML::Node root = YAML::Load(yaml);
    if (!root.IsMap())
      return Fail(ErrorCode::kInvalidArgument, "it has no keys, such as `{}:`", usual_key);
    if (yaml.find("\n---", root.Mark().pos + 3) != std::string::npos)
      return Fail(ErrorCode::kInvalidArgument, "it has a second document, after a line ---");
    return read(root);
  } catch (const YAML::Exception& error) {
    return Fail(ErrorCode::kInvalidArgument, "line {}: {}{}", error.mark.line + 1, error.msg,
                HintForYaml(yaml));
  }
}

}  // namespace growler::transfer
