#include <algorithm>
#include <optional>
#include <string>

#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/s3/planning/metadata.h"

namespace growler::s3 {
namespace {

bool IsBucketName(std::string_view name) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  const bool is_address = std::ranges::count(name, '.') == 3 &&
                          name.find_first_not_of("0123456789.") == std::string_view::npos;
  if (name.size() < 3 || name.size() > 63 || is_address || name.ends_with('.')) return false;
  while (!name.empty()) {
    const std::string_view label = TakeUntil(".", name);
    if (label.empty() || !is_plain(label.front()) || !is_plain(label.back()) ||
        !std::ranges::all_of(label, [&](char c) { return is_plain(c) || c == '-'; })) {
      return false;
    }
  }
  return true;
}

// As in "eu-west-1". A made-up one, such as "local", has no rules.
bool IsAwsRegion(std::string_view region) {
  return std::ranges::count(region, '-') >= 2 && region.back() >= '0' && region.back() <= '9' &&
         std::ranges::all_of(region, [](char c) { return IsAsciiAlphanumeric(c) || c == '-'; });
}

// Only the first region's endpoint makes buckets elsewhere, and it is the one without a name.
Result<std::string> RegionOfNewBucket(const std::string& signed_for, std::string constraint) {
  if (constraint == "EU") constraint = "eu-west-1";
  if (IsAwsRegion(signed_for) && signed_for != kFirstRegion && constraint != signed_for) {
    return Refuse(Code::kIllegalLocationConstraintException,
                  fmt::format("The {} location constraint is incompatible for the region specific "
                              "endpoint this request was sent to.",
                              constraint.empty() ? "unspecified" : constraint));
  }
  if (constraint.empty()) return std::string(kFirstRegion);
  const bool is_own = constraint == signed_for && IsHeaderValue(constraint);
  if (constraint != kFirstRegion && (is_own || IsAwsRegion(constraint))) return constraint;
  return Refuse(Code::kInvalidLocationConstraint, {{"LocationConstraint", constraint}});
}

std::string ArnOfBucket(std::string_view name) { return fmt::format("arn:aws:s3:::{}", name); }

}  // namespace

Result<Plan> PlanListBuckets(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_ASSIGN_OR_RETURN(const auto most, CountIn(request, "max-buckets"));
  const std::optional<std::string> prefix = request.Parameter("prefix");
  const std::string region = request.Parameter("bucket-region").value_or("");
  const std::optional<std::string> token = request.Parameter("continuation-token");
  KeyRange range = KeyRange::WithPrefix(context.layout.Bucket(prefix.value_or("")));
  range.begin =
      std::max(range.begin, context.layout.Bucket(DecodeBase64(token.value_or("")).value_or("")));
  XmlWriter xml("ListAllMyBucketsResult");
  xml.AddOwner().Open("Buckets");
  std::uint32_t count = 0;
  std::string next;
  GROWLER_RETURN_IF_ERROR(ScanRecords<stored::Bucket>(
      context.storage, range, [&](std::string_view key, const stored::Bucket& bucket) {
        if (!region.empty() && bucket.region() != region) return true;
        const std::string_view name = Layout::NameIn(key);
        if (count++ == most) {
          next = name;
          return false;
        }
        xml.Open("Bucket").Add("Name", name).AddTime("CreationDate", bucket.created());
        if (most || prefix || token || !region.empty()) xml.Add("BucketRegion", bucket.region());
        xml.Add("BucketArn", ArnOfBucket(name)).Close();
        return true;
      }));
  xml.Close().AddUnlessEmpty("ContinuationToken", EncodeBase64(next));
  if (prefix) xml.Add("Prefix", *prefix);
  return Plan{xml.Response()};
}

Result<Plan> PlanCreateBucket(const PlanContext& context) {
  const std::string& name = context.request.bucket;
  if (!IsBucketName(name)) return Refuse(Code::kInvalidBucketName, {{"BucketName", name}});
  XmlElement settings;
  if (!context.payload.rest.empty()) {
    GROWLER_ASSIGN_OR_RETURN(settings, ParseXml(context.payload.rest, "CreateBucketConfiguration"));
  }
  if (settings.Child("Bucket") != nullptr) return Unserved("directory buckets");
  stored::Bucket bucket;
  bucket.set_created(context.seconds());
  GROWLER_ASSIGN_OR_RETURN(*bucket.mutable_region(),
                           RegionOfNewBucket(context.request.Region(),
                                             std::string(settings.TextOf("LocationConstraint"))));
  if (const XmlElement* tags = settings.Child("Tags")) {
    GROWLER_ASSIGN_OR_RETURN(*bucket.mutable_tags(), TagsIn(*tags, /*of_bucket=*/true));
  }
  const std::string key = context.layout.Bucket(name);
  GROWLER_ASSIGN_OR_RETURN(const auto before, LoadRecord<stored::Bucket>(context.storage, key));
  const bool is_first = bucket.region() == kFirstRegion;
  // In the first region, creating a bucket again has always succeeded.
  if (before && (!is_first || before->region() != kFirstRegion || bucket.tags_size() > 0))
    return Refuse(Code::kBucketAlreadyOwnedByYou, {{"BucketName", name}});
  Plan plan;
  plan.response.AddHeader("Location",
                          is_first ? '/' + name : fmt::format("http://{}.s3.amazonaws.com/", name));
  plan.response.AddHeader("x-amz-bucket-arn", ArnOfBucket(name));
  if (!before) PutRecord(key, bucket, plan);
  return plan;
}

Result<Plan> PlanHeadBucket(const PlanContext& context) {
  GROWLER_ASSIGN_OR_RETURN(const stored::Bucket bucket, context.Bucket(context.request.bucket));
  Plan plan{{.headers = "Content-Type: application/xml\r\nx-amz-access-point-alias: false\r\n"}};
  plan.response.AddHeader("x-amz-bucket-region", bucket.region());
  plan.response.AddHeader("x-amz-bucket-arn", ArnOfBucket(context.request.bucket));
  return plan;
}

Result<Plan> PlanGetBucketLocation(const PlanContext& context) {
  GROWLER_ASSIGN_OR_RETURN(const stored::Bucket bucket, context.Bucket(context.request.bucket));
  XmlWriter xml("LocationConstraint");
  if (bucket.region() != kFirstRegion) xml.Text(bucket.region());
  return Plan{xml.Response()};
}

// Its unfinished uploads go with it.
Result<Plan> PlanDeleteBucket(const PlanContext& context) {
  const std::string& name = context.request.bucket;
  const Layout& layout = context.layout;
  GROWLER_RETURN_IF_ERROR(context.Bucket(name));
  bool is_empty = true;
  GROWLER_RETURN_IF_ERROR(context.storage.Scan(KeyRange::WithPrefix(layout.Object(name)),
                                               Direction::kForward,
                                               [&](auto, auto) { return is_empty = false; }));
  if (!is_empty) return Refuse(Code::kBucketNotEmpty, {{"BucketName", name}});
  Plan plan{{.status = 204}};
  const KeyRange parts = KeyRange::WithPrefix(layout.Prefix(RecordKind::kPart) + name + '/');
  GROWLER_RETURN_IF_ERROR(ScanRecords<stored::Extent>(
      context.storage, parts, [&](std::string_view key, const stored::Extent& part) {
        context.DeleteBody(part, plan);
        DeleteRecord(std::string(key), plan);
        return true;
      }));
  GROWLER_RETURN_IF_ERROR(context.storage.Scan(KeyRange::WithPrefix(layout.Uploads(name)),
                                               Direction::kForward, [&](auto key, auto) {
                                                 DeleteRecord(std::string(key), plan);
                                                 return true;
                                               }));
  DeleteRecord(layout.Bucket(name), plan);
  return plan;
}

}  // namespace growler::s3
