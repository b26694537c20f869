#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/catalog/schemas/embedded_registry.h"
#include "growler/simulator.h"

namespace growler::sim {

// The embedded registry, as a service that is down while a certain file exists. An outage that
// begins during a call loses its reply.
class FlakyRegistry final : public SchemaRegistry {
 public:
  static constexpr const char* kOutageFile = "sim://registry/outage";

  explicit FlakyRegistry(Actor& actor)
      : context_{actor.dynamo(), actor.files(), actor.env(), options_} {}

  [[nodiscard]] std::string name() const override { return inner_.name(); }
  Result<std::string> Export(const std::string& subject, const SchemaText& schema,
                             const std::string& version) override {
    return IfUp([&] { return inner_.Export(subject, schema, version); });
  }
  Status ReportDrop(const std::string& subject) override {
    return IfUp([&] { return inner_.ReportDrop(subject); });
  }
  Result<SchemaText> Find(const std::string& id) override {
    return IfUp([&] { return inner_.Find(id); });
  }
  Result<std::vector<SchemaVersion>> History(const std::string& subject) override {
    return IfUp([&] { return inner_.History(subject); });
  }
  Result<std::vector<std::string>> Subjects() override {
    return IfUp([&] { return inner_.Subjects(); });
  }

 private:
  template <typename Call>
  auto IfUp(const Call& call) -> decltype(call()) {
    if (context_.files.Read(kOutageFile)) return Fail(ErrorCode::kUnreachable, "It is down");
    auto result = call();
    if (context_.files.Read(kOutageFile)) return Fail(ErrorCode::kNoReply, "It went down");
    return result;
  }

  CatalogOptions options_;
  catalog::CatalogContext context_;
  catalog::EmbeddedRegistry inner_{context_};
};

}  // namespace growler::sim
