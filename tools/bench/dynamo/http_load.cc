// http_load PORT CONNECTIONS SECONDS REQUESTS FIRST WRAP < SCRIPT, for load.py.
//
// The script is whole HTTP requests, each ended by a zero byte. Request number n is the script's
// n-th, going round, with FIRST + n % WRAP in the place of each run of twelve '#'. Connection c
// sends numbers c, c + CONNECTIONS and so on, one at a time, until the time or the count is used
// up. Any status but 200 ends the run.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include <boost/beast/http/basic_parser.hpp>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace {

namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;
using Code = boost::system::error_code;
using Text = boost::beast::string_view;

constexpr std::string_view kSerialMark = "############";
constexpr int kPatienceMilliseconds = 120'000;
constexpr std::size_t kSamples = 64;

struct Settings {
  std::uint16_t port;
  std::uint64_t connections;
  std::chrono::duration<double> seconds;
  std::uint64_t requests;
  std::uint64_t first;
  std::uint64_t wrap;
};

template <typename T>
T Checked(T result, const char* step) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), step);
  return result;
}

class ReplyParser final : public http::basic_parser<false> {
 public:
  explicit ReplyParser(std::string& body) : body_(body) {
    body_.clear();
    eager(true);
    body_limit(UINT32_MAX);
  }

  [[nodiscard]] int status_code() const { return status_; }

 private:
  void on_response_impl(int status, Text /*reason*/, int /*version*/, Code& /*error*/) override {
    status_ = status;
  }
  std::size_t on_body_impl(Text bytes, Code& /*error*/) override {
    body_.append(bytes);
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, Code& error) override {
    return on_body_impl(bytes, error);
  }
  void on_request_impl(http::verb, Text, Text, int, Code&) override {}
  void on_field_impl(http::field, Text, Text, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  std::string& body_;
  int status_ = 0;
};

class Connection {
 public:
  Connection(std::uint16_t port, std::uint64_t first_number) : number(first_number), port_(port) {}

  [[nodiscard]] int descriptor() const { return socket_; }
  [[nodiscard]] const std::string& body() const { return body_; }

  void Send(std::string_view request) {
    sent_at = Clock::now();
    if (socket_ < 0) Connect();
    parser_.emplace(body_);
    while (!request.empty()) {
      request.remove_prefix(
          Checked(send(socket_, request.data(), request.size(), MSG_NOSIGNAL), "send"));
    }
  }

  // Returns whether the reply is whole.
  bool Receive() {
    static std::array<char, 256 * 1024> buffer;
    const ssize_t size = Checked(recv(socket_, buffer.data(), buffer.size(), 0), "receive");
    Code error;
    if (size == 0) {
      if (!parser_->got_some()) throw std::runtime_error("the server hung up");
      parser_->put_eof(error);
    } else {
      unread_.append(buffer.data(), size);
      unread_.erase(0, parser_->put(boost::asio::buffer(unread_), error));
    }
    if (error && error != http::error::need_more) throw std::runtime_error(error.message());
    if (!parser_->is_done()) return false;
    if (parser_->status_code() != 200) {
      throw std::runtime_error("status " + std::to_string(parser_->status_code()) + ": " + body_);
    }
    if (!parser_->keep_alive()) close(std::exchange(socket_, -1));
    return true;
  }

  std::uint64_t number;  // Of the request on its way, or else of the next.
  Clock::time_point sent_at;

 private:
  void Connect() {
    socket_ = Checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
    Checked(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect");
    const int on = 1;
    Checked(setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  }

  std::uint16_t port_;
  int socket_ = -1;
  std::string unread_;
  std::string body_;
  std::optional<ReplyParser> parser_;
};

class Load {
 public:
  Load(Settings settings, std::vector<std::string> script)
      : settings_(settings), script_(std::move(script)) {
    for (std::uint64_t i = 0; i < settings.connections; ++i)
      connections_.emplace_back(settings.port, i);
  }

  void Run() {
    started_at_ = Clock::now();
    std::vector<pollfd> waiting;
    for (Connection& connection : connections_) waiting.push_back({SendNext(connection), POLLIN});
    while (std::ranges::any_of(waiting, [](const pollfd& each) { return each.fd >= 0; })) {
      if (Checked(poll(waiting.data(), waiting.size(), kPatienceMilliseconds), "poll") == 0) {
        throw std::runtime_error("no reply for two minutes");
      }
      auto slot = waiting.begin();
      for (Connection& connection : connections_) {
        if (slot->revents != 0 && connection.Receive()) {
          Record(connection);
          slot->fd = SendNext(connection);
        }
        ++slot;
      }
    }
    ended_at_ = Clock::now();
  }

  // Records that end in a zero byte: the figures, each connection's next number, and the samples.
  void Print() {
    std::ranges::sort(latencies_);
    const auto quantile = [this](double share) {
      return latencies_.at(static_cast<std::size_t>(share * (double(latencies_.size()) - 1)));
    };
    std::cout << std::chrono::duration<double>(ended_at_ - started_at_).count() << ' '
              << quantile(0.5) << ' ' << quantile(0.99) << ' ' << quantile(1) << ' ' << shortest_
              << ' ' << longest_ << '\0';
    for (const Connection& connection : connections_) std::cout << connection.number << ' ';
    for (const auto& [number, body] : samples_) std::cout << '\0' << number << ' ' << body;
  }

 private:
  // The descriptor to wait on, or -1 once the connection is done.
  int SendNext(Connection& connection) {
    const bool has_sent = connection.number >= settings_.connections;
    if (connection.number >= settings_.requests ||
        (has_sent && Clock::now() - started_at_ >= settings_.seconds)) {
      return -1;
    }
    request_ = script_[connection.number % script_.size()];
    const std::string serial =
        std::to_string(settings_.first + (connection.number % settings_.wrap));
    for (std::size_t at = 0; (at = request_.find(kSerialMark, at)) != std::string::npos;) {
      request_.replace(at, kSerialMark.size(), serial);
    }
    connection.Send(request_);
    return connection.descriptor();
  }

  void Record(Connection& connection) {
    latencies_.push_back(std::chrono::duration<double>(Clock::now() - connection.sent_at).count());
    shortest_ = std::min(shortest_, connection.body().size());
    longest_ = std::max(longest_, connection.body().size());
    // Whenever there are too many samples, every other one goes. So they span the whole run.
    if (latencies_.size() % sample_gap_ == 0) samples_[connection.number] = connection.body();
    if (samples_.size() == kSamples) {
      std::erase_if(samples_, [i = 0](const auto& /*sample*/) mutable { return i++ % 2 == 0; });
      sample_gap_ *= 2;
    }
    connection.number += settings_.connections;
  }

  Settings settings_;
  std::vector<std::string> script_;
  std::list<Connection> connections_;
  std::string request_;
  Clock::time_point started_at_;
  Clock::time_point ended_at_;
  std::vector<double> latencies_;
  std::size_t shortest_ = SIZE_MAX;
  std::size_t longest_ = 0;
  std::size_t sample_gap_ = 1;
  std::map<std::uint64_t, std::string> samples_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const Settings settings{static_cast<std::uint16_t>(std::stoi(words.at(1))),
                          std::stoull(words.at(2)),
                          std::chrono::duration<double>(std::stod(words.at(3))),
                          std::stoull(words.at(4)),
                          std::stoull(words.at(5)),
                          std::stoull(words.at(6))};
  std::ios::sync_with_stdio(false);
  std::vector<std::string> script;
  for (std::string request; std::getline(std::cin, request, '\0');) script.push_back(request);
  if (script.empty()) throw std::runtime_error("the script is empty");
  Load load(settings, std::move(script));
  load.Run();
  load.Print();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
