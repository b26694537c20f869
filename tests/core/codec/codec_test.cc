#include <array>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/hashes.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/codec/calendar.h"
#include "core/codec/compression.h"
#include "core/codec/http.h"
#include "core/codec/router.h"
#include "core/codec/saved_text.h"
#include "core/codec/url.h"

namespace growler {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(CodecTest, Base64HasTheVectorsOfRfc4648) {
  constexpr std::array kTexts{"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (std::size_t size = 0; size < kTexts.size(); ++size) {
    EXPECT_EQ(EncodeBase64("foobar"s.substr(0, size)), kTexts.at(size));
    EXPECT_EQ(DecodeBase64(kTexts.at(size)), "foobar"s.substr(0, size));
  }
  EXPECT_EQ(EncodeBase64("\xfb\xff\xfe"), "+//+");
  EXPECT_EQ(DecodeBase64("+//+"), "\xfb\xff\xfe");
  for (const char* bad : {"Zg", "Z===", "====", "Zg==Zg==", "Zm 9", "-m9v", "Zm9\xff"})
    EXPECT_EQ(DecodeBase64(bad), std::nullopt) << bad;
}

TEST(CodecTest, Md5HasTheVectorOfRfc1321) {
  EXPECT_EQ(HexOf(Md5().Add("a").Add("bc").Finish()), "900150983cd24fb0d6963f7d28e17f72");
}

TEST(CodecTest, JoinedGzipFilesAreOneAndACutOneIsRefused) {
  const std::string text(100'000, 'x');
  const std::string packed = Gzip(text).value();
  EXPECT_EQ(Gunzip(packed + Gzip("").value() + packed).value(), text + text);
  EXPECT_FALSE(Gunzip(packed.substr(0, packed.size() - 1)));
}

TEST(CodecTest, TextReadsTheSameHoweverItWasSaved) {
  for (const std::string& saved : {"é"s, "\xef\xbb\xbfé"s, "\xff\xfe\xe9\0"s, "\xfe\xff\0\xe9"s})
    EXPECT_EQ(DecodeText(saved).value(), "é");
  EXPECT_THAT(DecodeText("a\0b\0"s).error().message, HasSubstr("byte-order mark"));
  EXPECT_THAT(DecodeText("\xff\xfex").error().message, HasSubstr("not valid UTF-16"));
}

TEST(CodecTest, ATimeIsParsedOnlyAsItIsFormatted) {
  const std::chrono::sys_seconds time = std::chrono::sys_days(2024y / 2 / 29) + 1h + 2min + 3s;
  EXPECT_EQ(FormatTime("%FT%T", Time(time) + 40ms), "2024-02-29T01:02:03.040");
  EXPECT_EQ(FormatTime("%a, %d %b %Y %T", time), "Thu, 29 Feb 2024 01:02:03");
  EXPECT_EQ(ParseTime("%Y%m%d%H%M%S", "20240229010203"), time);
  for (const char* bad :
       {"20230229010203", "20240229250203", "202402290102", "2024022901023", "20240229010203 "})
    EXPECT_FALSE(ParseTime("%Y%m%d%H%M%S", bad)) << bad;
}

TEST(CodecTest, AnHttpDateIsParsedInEachOfItsFormsAndOnlyWhole) {
  const std::chrono::sys_seconds time = std::chrono::sys_days(1994y / 11 / 6) + 8h + 49min + 37s;
  for (const char* text : {"Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 6 Nov 1994 08:49:37 GMT",
                           "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"})
    EXPECT_EQ(ParseHttpDate(text), time) << text;
  EXPECT_FALSE(ParseHttpDate("Thu, 31 Nov 1994 08:49:37 GMT"));
  const std::string_view whole = "Sun, 06 Nov 1994 08:49:3";
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_FALSE(ParseHttpDate(whole.substr(0, size))) << size;
}

TEST(CodecTest, EveryByteSurvivesAUrl) {
  EXPECT_EQ(PercentEncode("a b/é~+"), "a%20b%2F%C3%A9~%2B");
  EXPECT_EQ(PercentEncode("a b:é", [](char c) { return c != ':'; }), "a b%3Aé");
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const Target target = Target::Parse(PercentEncode(bytes) + "/a+{b}?k=1&k=%32&empty").value();
  EXPECT_THAT(target.segments, ElementsAre(bytes, "a {b}"));
  EXPECT_EQ(target.Parameter("k"), "2");
  EXPECT_EQ(target.Parameter("empty"), "");
  EXPECT_EQ(target.Parameter("absent"), std::nullopt);
  for (const char* bad : {"a%2", "%", "%zz", "?k=%"}) EXPECT_FALSE(Target::Parse(bad)) << bad;
}

TEST(CodecTest, TheRouterTellsAWrongMethodFromAWrongPath) {
  constexpr auto kRoutes = std::to_array<Route<int>>({{"GET", "a/{x}", 1}, {"PUT", "a/{x}", 2}});
  EXPECT_EQ(FindRoute(kRoutes, "PUT", Target::Verbatim("a/b")), &kRoutes[1]);
  EXPECT_EQ(FindRoute(kRoutes, "POST", Target::Verbatim("a/b")), nullptr);
  EXPECT_EQ(AllowedMethods(kRoutes, Target::Verbatim("a/b")), "GET, PUT");
  EXPECT_EQ(AllowedMethods(kRoutes, Target::Verbatim("a/b/")), "");
}

TEST(CodecTest, AResponsesHeaderIsFoundInAnyLetterCase) {
  const HttpResponse response{.headers = "A: 1\r\nETag:  x:y \r\nEmpty:\r\n"};
  EXPECT_EQ(response.Header("etag"), "x:y");
  EXPECT_EQ(response.Header("Empty"), "");
  EXPECT_EQ(response.Header("E"), std::nullopt);
}

}  // namespace
}  // namespace growler
