#include "tools/server/receiver_service.h"

#include "core/base/hashes.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/codec/url.h"
#include "core/discovery/sync/receiver.h"
#include "core/discovery/sync/receiver_client.h"
#include "store/arrow/parquet_format.h"
#include "tools/server/caller.h"

namespace growler::server {
namespace {

using lake::kUploadPath;

constexpr std::string_view kSignatureLabel = "&signature=";
constexpr Duration kSignatureLife = std::chrono::hours(1);
constexpr std::size_t kSigningKeyBytes = 64;

}  // namespace

bool IsReceiverTarget(std::string_view target) { return target.starts_with(lake::kReceiverPrefix); }

bool IsPresignedTarget(std::string_view target) { return target.starts_with(kUploadPath); }

ReceiverService::ReceiverService(Env& env) {
  while (key_.size() < kSigningKeyBytes) key_ += fmt::format("{:016x}", env.Random());
}

std::string ReceiverService::SignatureOf(std::string_view text) const {
  return HexOf(Hmac<Sha256>(key_, text));
}

HttpResponse ReceiverService::Answer(const catalog::CatalogContext& context,
                                     const HttpRequest& request, std::string_view address) const {
  if (!AddressReachedBy(request).empty()) address = AddressReachedBy(request);
  const std::int64_t now = context.env.Now().time_since_epoch().count();
  const lake::Receiver receiver{
      context, LoadParquet, [&](const std::string& id, const std::string& name) {
        const std::string target =
            fmt::format("{}table={}&name={}&expires={}", kUploadPath, PercentEncode(id),
                        PercentEncode(name), now + kSignatureLife.count());
        return fmt::format("http://{}{}{}{}", address, target, kSignatureLabel,
                           SignatureOf(target));
      }};
  const std::string_view target = request.target;
  if (!IsPresignedTarget(target)) {
    return receiver.Answer(request.method, target.substr(lake::kReceiverPrefix.size()),
                           request.body);
  }
  const Target upload = Target::Parse(target).value();
  return receiver.Take(upload.Parameter("table").value_or(""),
                       upload.Parameter("name").value_or(""), request.body);
}

std::optional<HttpResponse> ReceiverService::RefusalOf(const HttpRequest& request, Time now) const {
  std::string_view rest = request.target;
  if (!IsPresignedTarget(rest)) return std::nullopt;
  const std::string_view signed_part = TakeUntil(kSignatureLabel, rest);
  if (request.method == "PUT" && IsSameSecret(rest, SignatureOf(signed_part))) {
    const Target upload = Target::Parse(signed_part).value();
    const auto expires = ParseNumber<std::int64_t>(upload.Parameter("expires").value_or(""));
    if (expires && now.time_since_epoch().count() <= *expires) return std::nullopt;
  }
  return catalog::rest::Refusal(
      403, "ForbiddenException",
      "This is not a PUT to a URL that this server signed in the last hour");
}

}  // namespace growler::server
