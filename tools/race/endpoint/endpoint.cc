#include "tools/race/endpoint/endpoint.h"

#include <algorithm>
#include <array>
#include <optional>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "core/model/limits.h"
#include "tools/server/dynamo_replies.h"

namespace growler::race {
namespace {

constexpr std::size_t kMaxEndpointConnections = 256;
constexpr std::size_t kMaxHeldBytes = 64 * kMiB;

}  // namespace

Endpoint::Endpoint(Descriptor listener, std::uint16_t port, Services services)
    : listener_(std::move(listener)),
      port_(port),
      address_(fmt::format("127.0.0.1:{}", port)),
      services_(services) {}

Result<std::unique_ptr<Endpoint>> Endpoint::Open(Services services) {
  Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (!listener.is_open() ||
      setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      bind(listener.get(), generic, size) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    return SystemFailure("listen on 127.0.0.1");
  }
  return std::unique_ptr<Endpoint>(
      new Endpoint(std::move(listener), ntohs(address.sin_port), services));
}

void Endpoint::AddTo(PollSet& poll_set) const {
  poll_set.Add(listener_);
  for (const auto& [id, connection] : connections_)
    poll_set.Add(connection.socket, connection.unsent.empty() ? POLLIN : POLLIN | POLLOUT);
}

std::vector<PendingRequest> Endpoint::Receive(const PollSet& poll_set) {
  if (poll_set.MayBeReady(listener_)) Accept();
  std::vector<PendingRequest> requests;
  for (auto entry = connections_.begin(); entry != connections_.end();) {
    auto& [id, connection] = *entry;
    const bool open = !poll_set.MayBeReady(connection.socket) || Read(connection);
    Parse(id, connection, requests);
    const bool goes_on = open && Flush(connection);
    activity_ += goes_on ? 0 : 1;
    // A client that waits for its first bytes to be acknowledged would look idle.
    if (const int on = 1; goes_on && connection.parser.mid_request())
      setsockopt(connection.socket.get(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    entry = goes_on ? std::next(entry) : connections_.erase(entry);
  }
  return requests;
}

bool Endpoint::in_transit() const {
  return std::ranges::any_of(connections_, [](const auto& entry) {
    const Connection& connection = entry.second;
    return !connection.unsent.empty() || (!connection.held && connection.parser.mid_request());
  });
}

HttpResponse Endpoint::Answer(const PendingRequest& pending) {
  auto [response, unserved] = pending.request->TakeResponse(address_);
  if (unserved && IsAwaited(pending)) NoteRefusal(std::move(*unserved));
  AnswerWith(pending, response);
  return std::move(response);
}

void Endpoint::AnswerWith(const PendingRequest& pending, const HttpResponse& response) {
  const auto found = connections_.find(pending.connection);
  if (found == connections_.end()) return;
  Connection& connection = found->second;
  ++activity_;
  connection.held = false;
  if (!response.hang_up) Queue(connection, response);
  if (response.hang_up || !Flush(connection)) connections_.erase(found);
}

void Endpoint::HangUpAll() {
  Accept();
  connections_.clear();
}

void Endpoint::Accept() {
  for (;;) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket.is_open()) return;
    ++activity_;
    if (connections_.size() < kMaxEndpointConnections) {
      connections_[++accepted_].socket = std::move(socket);
    } else {
      NoteRefusal(fmt::format("more than {} connections at once", kMaxEndpointConnections));
    }
  }
}

void Endpoint::NoteRefusal(std::string what) {
  constexpr std::size_t kMostKept = 10;
  if (refusals_.size() < kMostKept) refusals_.insert(std::move(what));
}

bool Endpoint::Read(Connection& connection) {
  std::array<char, 64 * kKiB> buffer;
  while (connection.parser.held_bytes() < kMaxHeldBytes) {
    const ssize_t size = read(connection.socket.get(), buffer.data(), buffer.size());
    if (size <= 0) return size < 0 && errno == EAGAIN;
    ++activity_;
    connection.parser.Add({buffer.data(), static_cast<std::size_t>(size)});
  }
  return false;
}

bool Endpoint::Flush(Connection& connection) {
  std::string& unsent = connection.unsent;
  while (!unsent.empty()) {
    const ssize_t size = send(connection.socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (size < 0) return errno == EAGAIN;
    ++activity_;
    unsent.erase(0, size);
  }
  return !connection.closing;
}

void Endpoint::Parse(std::uint64_t id, Connection& connection,
                     std::vector<PendingRequest>& requests) {
  using enum server::RequestParser::Progress;
  while (!connection.held && !connection.closing) {
    const server::RequestParser::Progress progress = connection.parser.Parse();
    if (progress == kNeedMore) return;
    if (progress == kNeedContinue) {
      connection.unsent += "HTTP/1.1 100 Continue\r\n\r\n";
      continue;
    }
    ++calls_;
    if (progress == kRefused) {
      connection.closing = true;
      const auto& [status, cause] = connection.parser.refusal();
      NoteRefusal(fmt::format("a request ({})", cause));
      Queue(connection, server::DynamoReplies(0).Refusal(status, cause));
      return;
    }
    const HttpRequest& http = connection.parser.request();
    const auto service =
        std::ranges::find_if(services_, [&http](const auto& each) { return each->Claims(http); });
    GROWLER_CHECK(service != services_.end());
    Service::Decoded decoded = (*service)->Decode(http);
    if (auto* response = std::get_if<ServiceResponse>(&decoded)) {
      if (response->unserved) NoteRefusal(std::move(*response->unserved));
      Queue(connection, response->http);
    } else {
      connection.held = true;
      requests.push_back(
          {id, std::get<0>(std::move(decoded)), std::string(http.Header("amz-sdk-invocation-id"))});
    }
  }
}

void Endpoint::Queue(Connection& connection, const HttpResponse& response) {
  connection.closing = connection.closing || !connection.parser.keep_alive();
  connection.unsent += server::FormatResponse(response, !connection.closing,
                                              connection.parser.request().method != "HEAD");
}

}  // namespace growler::race
