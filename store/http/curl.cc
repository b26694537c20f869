#include "store/http/curl.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <strings.h>

#include "core/base/check.h"

namespace growler {
namespace {

constexpr const char* kLibrary = "libcurl.so.4";

Result<Curl> Open() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this message for each thread.
    return Fail(ErrorCode::kIo, "Reaching a server needs libcurl: {}", dlerror());
  }
  const char* missing = nullptr;
  const auto find = [&]<typename Function>(const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) missing = name;
  };
  Curl curl{};
  decltype(&curl_global_init) global_init = nullptr;
  find("curl_global_init", global_init);
  find("curl_easy_init", curl.easy_init);
  find("curl_easy_cleanup", curl.easy_cleanup);
  find("curl_easy_perform", curl.easy_perform);
  find("curl_easy_strerror", curl.easy_strerror);
  find("curl_easy_setopt", curl.easy_setopt);
  find("curl_easy_getinfo", curl.easy_getinfo);
  find("curl_slist_append", curl.slist_append);
  find("curl_slist_free_all", curl.slist_free_all);
  find("curl_url", curl.url);
  find("curl_url_cleanup", curl.url_cleanup);
  find("curl_url_set", curl.url_set);
  find("curl_url_get", curl.url_get);
  find("curl_free", curl.free);
  if (missing != nullptr) return Fail(ErrorCode::kIo, "{} lacks {}", kLibrary, missing);
  if (const CURLcode code = global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
    return Fail(ErrorCode::kIo, "Cannot start libcurl: {}", curl.easy_strerror(code));
  }
  return curl;
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || address.s_addr == 0;
  }
  return host == "[::1]" || strcasecmp(host.c_str(), "localhost") == 0;
}

Result<std::string> HostOf(const Curl& curl, const std::string& url) {
  const Owned<CURLU> parsed(curl.url(), curl.url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    std::string copy = curl.url_get(parsed.get(), which, &text, 0) == CURLUE_OK ? text : "";
    curl.free(text);
    return copy;
  };
  if (url.find('\0') == std::string::npos &&
      curl.url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK) {
    const std::string scheme = part(CURLUPART_SCHEME);
    if (scheme == "http" || scheme == "https") return part(CURLUPART_HOST);
  }
  return Fail(ErrorCode::kInvalidArgument, "'{}' is not a URL such as http://127.0.0.1:8000", url);
}

}  // namespace

const Result<Curl>& Curl::Load() {
  static const Result<Curl> kLoaded = Open();
  return kLoaded;
}

Result<bool> IsLoopbackUrl(const std::string& url) {
  const Result<Curl>& curl = Curl::Load();
  if (!curl) return Failure(curl.error());
  return HostOf(*curl, url).map(IsLoopback);
}

}  // namespace growler
