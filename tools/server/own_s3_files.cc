#include "tools/server/own_s3_files.h"

#include <utility>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/s3/wire/errors.h"
#include "core/s3/wire/xml.h"
#include "store/aws/create_object.h"
#include "store/aws/s3_url.h"

namespace growler::server {
namespace {

Result<s3::Request> S3RequestFor(s3::Operation operation, std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const std::string path, S3PathOf(url));
  std::string_view key = path;
  const std::string_view bucket = TakeUntil("/", key);
  if (const Status fits = s3::CheckKey(key); !fits)
    return BadArgument("{} cannot be in S3: {}", url, fits.error().message);
  return s3::Request{operation, std::string(bucket), std::string(key)};
}

}  // namespace

Status OwnS3Files::MakeBucket(const std::string& name) {
  return database_.UseObjects([&name](s3::ObjectStore& objects) -> Status {
    if (objects.Call({s3::Operation::kHeadBucket, name}, {})) return {};
    const Result<HttpResponse> made = objects.Call({s3::Operation::kCreateBucket, name}, {});
    if (made || s3::HasCode(made.error(), s3::Code::kBucketAlreadyOwnedByYou)) return {};
    return Fail(ErrorCode::kIo, "Cannot create the bucket {}: {}", name, made.error().message);
  });
}

Result<std::string> OwnS3Files::Read(std::string_view url) {
  constexpr std::uint64_t kMaxBytes = 1024 * kMiB;
  if (!IsS3Url(url)) return local_.Read(url);
  GROWLER_ASSIGN_OR_RETURN(HttpResponse response, Send(s3::Operation::kGetObject, url));
  if (response.body_size() > kMaxBytes)
    return Fail(ErrorCode::kIo, "Cannot read {}: it is larger than 1 GB", url);
  GROWLER_RETURN_IF_ERROR(response.ReadSource());
  return std::move(response.body);
}

Result<std::size_t> OwnS3Files::SizeOf(std::string_view url) {
  if (!IsS3Url(url)) return local_.SizeOf(url);
  GROWLER_ASSIGN_OR_RETURN(const HttpResponse response, Send(s3::Operation::kHeadObject, url));
  return response.body_size();
}

Status OwnS3Files::Create(std::string_view url, std::string_view contents) {
  if (!IsS3Url(url)) return local_.Create(url, contents);
  GROWLER_ASSIGN_OR_RETURN(s3::Request request, S3RequestFor(s3::Operation::kPutObject, url));
  if (request.key.empty()) return BadArgument("{} names a bucket, and no file", url);
  request.head.AddHeader("If-None-Match", "*");
  request.head.AddHeader("Content-Length", std::to_string(contents.size()));
  const auto put = [&]() -> Result<HttpResponse> {
    GROWLER_ASSIGN_OR_RETURN(s3::Payload payload, s3::PayloadReader::Read(request, contents));
    return database_.Answer(request, std::move(payload), "");
  };
  return CreateObject(url, contents, put, *this, env_);
}

Result<std::vector<std::string>> OwnS3Files::List(std::string_view folder) {
  if (!IsS3Url(folder)) return local_.List(folder);
  GROWLER_ASSIGN_OR_RETURN(s3::Request request, S3RequestFor(s3::Operation::kListObjects, folder));
  const std::string root =
      fmt::format("{}://{}/", folder.substr(0, folder.find(':')), request.bucket);
  const std::string prefix = request.key.empty() ? "" : std::exchange(request.key, "") + '/';
  std::vector<std::string> urls;
  for (std::string last;;) {
    request.target.query = {{"prefix", prefix}, {"marker", last}, {"encoding-type", "url"}};
    GROWLER_ASSIGN_OR_RETURN(const HttpResponse response, Send(request, folder));
    GROWLER_ASSIGN_OR_RETURN(const s3::XmlElement page,
                             s3::ParseXml(response.body, "ListBucketResult"));
    for (const s3::XmlElement& entry : page.children) {
      if (entry.name != "Contents") continue;
      GROWLER_ASSIGN_OR_RETURN(last, PercentDecode(entry.TextOf("Key")));
      if (!last.ends_with('/')) urls.push_back(root + last);  // That would mark a folder.
    }
    if (page.TextOf("IsTruncated") != "true") return urls;
  }
}

Status OwnS3Files::Delete(std::string_view url) {
  if (!IsS3Url(url)) return local_.Delete(url);
  const Result<HttpResponse> response = Send(s3::Operation::kDeleteObject, url);
  if (response || response.error().code == ErrorCode::kFileNotFound) return {};
  return Failure(response.error());
}

Result<HttpResponse> OwnS3Files::Send(s3::Operation operation, std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const s3::Request request, S3RequestFor(operation, url));
  return Send(request, url);
}

Result<HttpResponse> OwnS3Files::Send(const s3::Request& request, std::string_view url) {
  for (Backoff backoff(env_, kS3Retries);;) {
    HttpResponse response = database_.Answer(request, {}, "");
    if (!response.hang_up && response.status / 100 == 2) return response;
    if (response.status == 404) return Fail(ErrorCode::kFileNotFound, "No such file: {}", url);
    if (!IsTransientS3Reply(response) || !backoff.Wait())
      return Fail(ErrorCode::kIo, "Cannot reach {}: {}", url, CauseInS3Reply(response));
  }
}

}  // namespace growler::server
