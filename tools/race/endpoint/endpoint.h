#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tools/http/request_parser.h"
#include "tools/race/endpoint/service.h"
#include "tools/race/process/descriptor.h"

namespace growler::race {

// What AWS would have served and Growler did not, each as in "a request to sqs".
using Refusals = std::set<std::string>;

struct PendingRequest {
  std::uint64_t connection = 0;
  std::unique_ptr<ServiceRequest> request;
  std::string invocation;  // What an SDK's attempts at one call have in common, if it says.
};

// One program's endpoint for all services, which holds each request until that has been served. It
// never waits.
class Endpoint {
 public:
  // The first that claims a request gets it, and one must. They must outlive the endpoint.
  using Services = std::span<const std::unique_ptr<Service>>;

  static Result<std::unique_ptr<Endpoint>> Open(Services services);

  [[nodiscard]] std::string url() const { return "http://" + address_; }
  // All requests so far, also those that were refused.
  [[nodiscard]] std::uint64_t calls() const { return calls_; }

  [[nodiscard]] std::uint16_t port() const { return port_; }
  // It grows with all that may wake the program: bytes read or sent, and connections closed.
  [[nodiscard]] std::uint64_t activity() const { return activity_; }
  // Whether part of a request or a reply is on its way, which the kernel may hold back a while.
  [[nodiscard]] bool in_transit() const;

  Refusals TakeRefusals() { return std::exchange(refusals_, {}); }

  void AddTo(PollSet& poll_set) const;
  // The requests that have come since the last call. It refuses malformed ones itself.
  std::vector<PendingRequest> Receive(const PollSet& poll_set);
  // Whether, as of Receive, the client still waits.
  [[nodiscard]] bool IsAwaited(const PendingRequest& pending) const {
    return connections_.contains(pending.connection);
  }
  // The request has been served. For silence it hangs up.
  HttpResponse Answer(const PendingRequest& pending);
  void AnswerWith(const PendingRequest& pending, const HttpResponse& response);
  void HangUpAll();

 private:
  struct Connection {
    Descriptor socket;
    server::RequestParser parser;
    std::string unsent;
    bool held = false;
    bool closing = false;  // Once all is sent.
  };

  Endpoint(Descriptor listener, std::uint16_t port, Services services);

  void Accept();
  void NoteRefusal(std::string what);
  // These two return whether the connection goes on.
  bool Read(Connection& connection);
  bool Flush(Connection& connection);
  void Parse(std::uint64_t id, Connection& connection, std::vector<PendingRequest>& requests);
  static void Queue(Connection& connection, const HttpResponse& response);

  Descriptor listener_;
  std::uint16_t port_;
  std::string address_;
  Services services_;
  std::map<std::uint64_t, Connection> connections_;
  std::uint64_t accepted_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t activity_ = 0;
  Refusals refusals_;
};

}  // namespace growler::race
