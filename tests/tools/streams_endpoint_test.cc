#include <cstdlib>

#include <gtest/gtest.h>

#include "growler/remote.h"
#include "tests/support/results.h"

namespace growler {
namespace {

TEST(StreamsEndpointTest, AmazonHasAHostOfItsOwnForStreams) {
  // libcurl refuses this proxy, so it opens no connection.
  setenv("https_proxy", "none://127.0.0.1:1", 1);
  for (const char* name : {"no_proxy", "NO_PROXY", "AWS_SESSION_TOKEN"}) unsetenv(name);
  setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", 1);
  for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}) setenv(name, "dummy", 1);

  const auto db = Must(ConnectToAws({.region = "eu-west-1"}));
  EXPECT_TRUE(Fails(db->ListTables({}), ErrorCode::kUnreachable,
                    "https://dynamodb.eu-west-1.amazonaws.com"));
  EXPECT_TRUE(Fails(db->Send(ListStreamsRequest()), ErrorCode::kUnreachable,
                    "https://streams.dynamodb.eu-west-1.amazonaws.com"));
}

}  // namespace
}  // namespace growler
