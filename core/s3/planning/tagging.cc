#include "core/s3/planning/metadata.h"

namespace growler::s3 {
namespace {

// None for a request that deletes them.
Result<Pairs> NewTags(const PlanContext& context, bool of_bucket) {
  if (context.request.head.method != "PUT") return Pairs();
  GROWLER_ASSIGN_OR_RETURN(const XmlElement root, ParseXml(context.payload.rest, "Tagging"));
  const XmlElement* list = root.Child("TagSet");
  if (list == nullptr) return Refuse(Code::kMalformedXml);
  return TagsIn(*list, of_bucket);
}

Plan Show(const Pairs& tags) {
  XmlWriter xml("Tagging");
  xml.Open("TagSet");
  for (const stored::Pair& tag : tags)
    xml.Open("Tag").Add("Key", tag.name()).Add("Value", tag.value()).Close();
  return {xml.Response()};
}

}  // namespace

Result<Plan> PlanBucketTagging(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_ASSIGN_OR_RETURN(stored::Bucket bucket, context.Bucket(request.bucket));
  if (request.only_reads() && bucket.tags().empty())
    return Refuse(Code::kNoSuchTagSet, {{"BucketName", request.bucket}});
  if (request.only_reads()) return Show(bucket.tags());
  GROWLER_ASSIGN_OR_RETURN(*bucket.mutable_tags(), NewTags(context, /*of_bucket=*/true));
  Plan plan{{.status = 204}};
  PutRecord(context.layout.Bucket(request.bucket), bucket, plan);
  return plan;
}

Result<Plan> PlanObjectTagging(const PlanContext& context) {
  const Request& request = context.request;
  Result<stored::Object> found = context.Object(request.bucket, request.key);
  // Here alone, S3 names the bucket too.
  if (!found && request.only_reads() && HasCode(found.error(), Code::kNoSuchKey))
    return NoSuchKey(fmt::format("{}/{}", request.bucket, request.key));
  GROWLER_ASSIGN_OR_RETURN(stored::Object object, std::move(found));
  if (request.only_reads()) return Show(object.metadata().tags());
  GROWLER_ASSIGN_OR_RETURN(*object.mutable_metadata()->mutable_tags(),
                           NewTags(context, /*of_bucket=*/false));
  Plan plan{{.status = request.operation == Operation::kPutObjectTagging ? 200 : 204}};
  PutRecord(context.layout.Object(request.bucket, request.key), object, plan);
  return plan;
}

}  // namespace growler::s3
