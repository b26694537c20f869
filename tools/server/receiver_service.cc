#include "tools/server/receiver_service.h"

#include <array>
#include <charconv>

#include <sha2.h>

#include "core/catalog/names.h"
#include "core/catalog/rest/target.h"
#include "core/lake/discovery/receiver.h"
#include "core/lake/discovery/receiver_client.h"
#include "store/parquet_format.h"
#include "tools/server/caller.h"

namespace growler::server {
namespace {

using lake::kUploadPath;

constexpr std::string_view kSignatureLabel = "&signature=";
constexpr Duration kSignatureLife = std::chrono::hours(1);

std::string Sha256Of(std::string key, char pad, std::string_view text) {
  for (char& c : key) c = static_cast<char>(c ^ pad);
  key += text;
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA2_CTX context;
  SHA256Init(&context);
  SHA256Update(&context, reinterpret_cast<const std::uint8_t*>(key.data()), key.size());
  SHA256Final(digest.data(), &context);
  return {digest.begin(), digest.end()};
}

}  // namespace

bool IsReceiverTarget(std::string_view target) { return target.starts_with(lake::kReceiverPrefix); }

bool IsPresignedTarget(std::string_view target) { return target.starts_with(kUploadPath); }

ReceiverService::ReceiverService(Env& env) {
  while (key_.size() < SHA256_BLOCK_LENGTH) key_ += fmt::format("{:016x}", env.Random());
}

// HMAC.
std::string ReceiverService::SignatureOf(std::string_view text) const {
  return catalog::rest::ToPageToken(Sha256Of(key_, 0x5c, Sha256Of(key_, 0x36, text)));
}

catalog::rest::Reply ReceiverService::Answer(const catalog::Site& site, const HttpRequest& request,
                                             std::string_view address) const {
  using catalog::rest::Escape;
  if (!AddressReachedBy(request).empty()) address = AddressReachedBy(request);
  const std::int64_t now = site.env.Now().time_since_epoch().count();
  const lake::Receiver receiver{
      site, LoadParquet, [&](const std::string& id, const std::string& name) {
        const std::string target =
            fmt::format("{}table={}&name={}&expires={}", kUploadPath, Escape(id), Escape(name),
                        now + kSignatureLife.count());
        return fmt::format("http://{}{}{}{}", address, target, kSignatureLabel,
                           SignatureOf(target));
      }};
  std::string_view rest = request.target;
  if (!IsPresignedTarget(rest)) {
    return receiver.Answer(request.method, rest.substr(lake::kReceiverPrefix.size()), request.body);
  }
  const std::string_view signed_part = catalog::TakeUntil(kSignatureLabel, rest);
  if (request.method == "PUT" && IsSameSecret(rest, SignatureOf(signed_part))) {
    Properties query = catalog::rest::Target::Parse(signed_part).value().query;
    const std::string& text = query["expires"];
    std::int64_t expires = 0;
    std::from_chars(text.data(), text.data() + text.size(), expires);
    if (now <= expires) return receiver.Take(query["table"], query["name"], request.body);
  }
  return catalog::rest::Refusal(403, "ForbiddenException",
                                "This is no PUT to a URL that this server signed in the last hour");
}

}  // namespace growler::server
