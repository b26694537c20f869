#pragma once

#include <memory>
#include <string>

#include <curl/curl.h>

#include "growler/result.h"

namespace growler {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The libcurl functions that Growler calls. Linking the library would make every command, and the
// server, start several times slower, so it is loaded on first use.
struct Curl {
  // Thread-safe. The library stays loaded.
  static const Result<Curl>& Load();

  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_strerror) easy_strerror;
  CURLcode (*easy_setopt)(CURL*, CURLoption, ...);
  CURLcode (*easy_getinfo)(CURL*, CURLINFO, ...);
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_url) url;
  decltype(&curl_url_cleanup) url_cleanup;
  decltype(&curl_url_set) url_set;
  decltype(&curl_url_get) url_get;
  decltype(&curl_free) free;
};

// Whether the URL leads to this machine. kInvalidArgument if it is not an HTTP one.
Result<bool> IsLoopbackUrl(const std::string& url);

}  // namespace growler
