// An input is the bytes of a connection to S3, whose first byte says in what pieces each body
// arrives. That must make no difference. A refusal changes nothing, each reply's headers are whole
// lines, and the stored records stay sound.

#include <string>
#include <tuple>

#include "core/base/check.h"
#include "core/s3/integrity_check.h"
#include "core/s3/object_store.h"
#include "core/s3/wire/errors.h"
#include "fuzz/support/target.h"
#include "store/memory/memory_storage.h"
#include "store/seeded_env.h"
#include "tools/http/request_parser.h"

namespace growler::fuzz {
namespace {

Result<s3::Payload> ReadInPieces(const s3::Request& request, std::string_view body,
                                 std::size_t size) {
  GROWLER_ASSIGN_OR_RETURN(const auto reader, s3::PayloadReader::For(request));
  for (std::size_t next = 0; next < body.size(); next += size)
    GROWLER_RETURN_IF_ERROR(reader->Add(body.substr(next, size), nullptr));
  return reader->Finish();
}

Result<HttpResponse> Serve(s3::ObjectStore& store, const HttpRequest& http,
                           std::size_t piece_size) {
  GROWLER_ASSIGN_OR_RETURN(const s3::Request request, s3::Decode(http));
  GROWLER_RETURN_IF_ERROR(s3::CheckExpiry(request, SeededEnv::kStart));
  const Result<s3::Payload> payload = s3::PayloadReader::Read(request, http.body);
  const Result<s3::Payload> pieced = ReadInPieces(request, http.body, piece_size);
  GROWLER_CHECK(payload.has_value() == pieced.has_value());
  if (!payload) return Failure(payload.error());
  GROWLER_CHECK(payload->rest == pieced->rest && payload->checksums == pieced->checksums);
  return store.Call(request, *payload);
}

// Upload ids are then the same in each run, so an input can name them.
class ConstantEnv final : public Env {
  Time Now() override { return SeededEnv::kStart; }
  std::uint64_t Random() override { return 0; }
  void Sleep(Duration /*duration*/) override {}
};

}  // namespace

void Try(std::string_view input) {
  using Progress = server::RequestParser::Progress;
  const std::size_t piece_size = 1 + TakeBelow(256, input);
  MemoryStorage storage;
  ConstantEnv env;
  s3::ObjectStore store(storage, env, 0);
  server::RequestParser parser;
  parser.Add(input);
  while (parser.Parse() == Progress::kComplete) {
    std::ignore = s3::IsAddressedToS3(parser.request()) || s3::CouldBeForS3(parser.request());
    const MemoryStorage::State before = storage.Save();
    Result<HttpResponse> reply = Serve(store, parser.request(), piece_size);
    GROWLER_CHECK(reply || storage.Save() == before);
    HttpResponse response = reply ? std::move(*reply) : s3::ResponseTo(reply.error());
    GROWLER_CHECK(response.status != 500 && response.ReadSource());
    for (std::string_view rest = response.headers; !rest.empty();) {
      const std::string_view line = TakeLine(rest);
      GROWLER_CHECK(line.find(": ") < line.size() && line.find('\r') == line.size() - 1);
    }
  }
  engine::IntegrityCheck integrity;
  GROWLER_CHECK(s3::CheckObjects(storage, 0, integrity) && integrity.problems.empty());
}

}  // namespace growler::fuzz
