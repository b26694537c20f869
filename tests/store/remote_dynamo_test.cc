// The client against a scripted peer. The command-line tests run it against the real server.
#include <array>
#include <thread>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/check.h"
#include "growler/remote.h"
#include "tests/support/results.h"

namespace growler {
namespace {

using enum ErrorCode;
using testing::HasSubstr;

const std::string kHangUp;
constexpr const char* kClose = "Connection: close\r\n";
constexpr const char* kCrcOfEmptyObject = "X-Amz-Crc32: 2745614147\r\n";

std::string Reply(int status, std::string_view body, std::string_view headers = "") {
  return fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

// A loopback port. It refuses connections until Listen, and then ignores them until Serve.
class Peer {
 public:
  Peer() : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    GROWLER_CHECK(bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    GROWLER_CHECK(getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() {
    Stop();
    close(listener_);
  }

  [[nodiscard]] const std::string& url() const { return url_; }
  void Listen() const { GROWLER_CHECK(listen(listener_, 8) == 0); }

  // Answers requests with these in turn, on one connection until it is told to hang up.
  void Serve(std::vector<std::string> replies) {
    Listen();
    thread_ = std::thread([this, replies = std::move(replies)] {
      int connection = -1;
      for (const std::string& reply : replies) {
        if (connection < 0) connection = accept(listener_, nullptr, nullptr);
        if (!Receive(connection)) break;
        send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
        if (reply == kHangUp || reply.find(kClose) != std::string::npos) {
          close(std::exchange(connection, -1));
        }
      }
      if (connection >= 0) close(connection);
    });
  }

  // Returns the requests that arrived.
  std::vector<std::string> Stop() {
    shutdown(listener_, SHUT_RDWR);
    if (thread_.joinable()) thread_.join();
    return requests_;
  }

 private:
  // Every request of these tests ends with the only closing brace in it.
  bool Receive(int connection) {
    std::string request;
    while (!request.ends_with('}')) {
      std::array<char, 4096> chunk{};
      const ssize_t size = recv(connection, chunk.data(), chunk.size(), 0);
      if (size <= 0) return false;
      request.append(chunk.data(), static_cast<std::size_t>(size));
    }
    requests_.push_back(std::move(request));
    return true;
  }

  int listener_;
  std::string url_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

class RemoteDynamoTest : public testing::Test {
 protected:
  Result<ListTablesResponse> Call() { return dynamo_->ListTables({.limit = 7}); }

  Peer peer_;
  std::unique_ptr<Dynamo> dynamo_ = Must(Connect(peer_.url()));
};

TEST_F(RemoteDynamoTest, SignedCallsShareOneConnection) {
  peer_.Serve({Reply(200, "{}", kCrcOfEmptyObject), Reply(200, R"({"TableNames":["abc"]})")});
  EXPECT_OK(Call());
  EXPECT_THAT(Must(Call()).tables, testing::ElementsAre("abc"));
  EXPECT_THAT(peer_.Stop(),
              testing::Each(AllOf(HasSubstr("X-Amz-Target: DynamoDB_20120810.ListTables\r\n"),
                                  HasSubstr("Authorization: AWS4-HMAC-SHA256 Credential=growler/"),
                                  HasSubstr(R"({"Limit":7})"))));
}

TEST_F(RemoteDynamoTest, ThreadsEachGetOneWholeReply) {
  std::vector<std::string> names(8);
  std::vector<std::string> replies;
  for (const char name : std::string_view("01234567")) {
    replies.push_back(Reply(200, fmt::format(R"({{"TableNames":["{}"]}})", name), kClose));
  }
  peer_.Serve(replies);
  std::vector<std::jthread> threads;
  threads.reserve(names.size());
  for (std::string& name : names) threads.emplace_back([&] { name = Must(Call()).tables.at(0); });
  threads.clear();
  EXPECT_THAT(names, testing::UnorderedElementsAre("0", "1", "2", "3", "4", "5", "6", "7"));
}

TEST_F(RemoteDynamoTest, ErrorsKeepTheirMeaning) {
  peer_.Serve({Reply(400, R"({"__type":"x#ThrottlingException","message":"slow down"})"),
               Reply(502, "<html>"), Reply(404, "<html>")});
  EXPECT_TRUE(Fails(Call(), kThrottling, "slow down"));
  EXPECT_TRUE(Fails(Call(), kInternalServerError));
  EXPECT_TRUE(Fails(Call(), kRefused));
}

TEST_F(RemoteDynamoTest, ADamagedReplyIsNoReply) {
  peer_.Serve({Reply(200, "{ }", kCrcOfEmptyObject), Reply(200, "<html>")});
  EXPECT_TRUE(Fails(Call(), kNoReply, "x-amz-crc32"));
  EXPECT_TRUE(Fails(Call(), kNoReply));
}

TEST_F(RemoteDynamoTest, HeadersOver64KbMakeNoReply) {
  const std::string padding = "X-Pad: " + std::string(32'000, 'x') + "\r\n";
  peer_.Serve({Reply(200, "{}", padding + padding), Reply(200, "{}", padding + padding + padding)});
  EXPECT_OK(Call());
  EXPECT_TRUE(Fails(Call(), kNoReply, "64 KB of headers"));
}

TEST_F(RemoteDynamoTest, ARequestIsNotResentWhenItsConnectionDies) {
  peer_.Serve({Reply(200, "{}"), kHangUp, Reply(200, "{}")});
  EXPECT_OK(Call());
  EXPECT_TRUE(Fails(Call(), kNoReply));
  dynamo_.reset();
  EXPECT_EQ(peer_.Stop().size(), 2U);
}

TEST_F(RemoteDynamoTest, ARefusedConnectionIsUnreachableAndSilenceIsNoReply) {
  EXPECT_TRUE(Fails(Call(), kUnreachable, peer_.url()));
  peer_.Listen();
  dynamo_ = Must(Connect(peer_.url(), {.timeout = Duration(300)}));
  EXPECT_TRUE(Fails(Call(), kNoReply, "Timeout"));
}

TEST(ConnectTest, OnlyHttpUrlsAreTaken) {
  for (const char* url : {"", "127.0.0.1:8000", "file:///x", "http://", "http://127.0.0.1:x"}) {
    EXPECT_TRUE(Fails(Connect(url), kInvalidArgument, "is not a URL")) << url;
  }
}

}  // namespace
}  // namespace growler
