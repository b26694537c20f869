#include "tools/race/process/environment.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>
#include <unistd.h>

namespace growler::race {
namespace {

constexpr std::string_view kEndpointVariable = "AWS_ENDPOINT_URL";

// The starts of the names that lead to credentials, or past the endpoint.
constexpr std::array<std::string_view, 17> kDroppedVariables{"AWS_ACCESS_KEY",
                                                             "AWS_ACCOUNT_ID",
                                                             "AWS_BEARER_TOKEN",
                                                             "AWS_CONTAINER_",
                                                             "AWS_CREDENTIAL_",
                                                             "AWS_DEFAULT_PROFILE",
                                                             "AWS_DYNAMODB_ENDPOINT",
                                                             "AWS_ENABLE_ENDPOINT_DISCOVERY",
                                                             "AWS_ENDPOINT_DISCOVERY",
                                                             "AWS_PROFILE",
                                                             "AWS_ROLE_",
                                                             "AWS_S3_ENDPOINT",
                                                             "AWS_SECRET_KEY",
                                                             "AWS_SECURITY_TOKEN",
                                                             "AWS_SESSION_TOKEN",
                                                             "AWS_USE_",
                                                             "AWS_WEB_IDENTITY_"};

}  // namespace

std::vector<std::string> EnvironmentFor(const std::string& endpoint,
                                        const std::map<std::string, std::string>& own) {
  // Python then walks its sets in one order, and a program that hangs has shown its output.
  std::map<std::string, std::string> variables{{"PYTHONHASHSEED", "0"}, {"PYTHONUNBUFFERED", "1"}};
  // Or importing NumPy or PyArrow starts threads, and each schedule must import them anew.
  variables["OPENBLAS_NUM_THREADS"] = "1";
  variables["JE_ARROW_MALLOC_CONF"] = "background_thread:false";
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    const auto leads_away = [&name](std::string_view start) { return name.starts_with(start); };
    if (name.size() == text.size() || std::ranges::any_of(kDroppedVariables, leads_away)) continue;
    variables[name] = name.starts_with(kEndpointVariable) ? endpoint : text.substr(name.size() + 1);
  }
  for (const char* service : {"", "_DYNAMODB", "_DYNAMODB_STREAMS", "_S3"})
    variables[std::string(kEndpointVariable) + service] = endpoint;
  // For Rust's object_store.
  variables["AWS_ENDPOINT"] = endpoint;
  variables["AWS_ALLOW_HTTP"] = "true";
  for (const char* name : {"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"})
    variables[name] = "/dev/null";
  variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "false";
  variables["AWS_EC2_METADATA_DISABLED"] = "true";
  variables["AWS_REGION"] = variables["AWS_DEFAULT_REGION"] = "us-east-1";
  variables["AWS_ACCESS_KEY_ID"] = variables["AWS_SECRET_ACCESS_KEY"] = "growler";
  std::string unproxied = variables[variables.contains("no_proxy") ? "no_proxy" : "NO_PROXY"];
  if (unproxied != "*") unproxied += unproxied.empty() ? "127.0.0.1" : ",127.0.0.1";
  variables["no_proxy"] = variables["NO_PROXY"] = unproxied;
  for (const auto& [name, value] : own) variables[name] = value;

  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace growler::race
