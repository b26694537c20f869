// For targets that read JSON. Nearly every change to its bytes breaks the syntax, so this mostly
// changes whole values and members.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/split_mix.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace growler::fuzz {
namespace {

// Where a value lies in a text.
struct Place {
  std::size_t member;  // Where its name begins, if it has one.
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] bool named() const { return member != begin; }
};

constexpr auto kOddValues = std::to_array<std::string_view>({"null",
                                                             "true",
                                                             "false",
                                                             "0",
                                                             "-1",
                                                             "1",
                                                             "2",
                                                             "1001",
                                                             "0.5",
                                                             "1e300",
                                                             "-1e300",
                                                             "2147483647",
                                                             "9223372036854775807",
                                                             "-9223372036854775808",
                                                             R"("")",
                                                             R"("\u0000")",
                                                             R"("\ud83d\ude00")",
                                                             "[]",
                                                             "{}",
                                                             "[null]",
                                                             "[{}]",
                                                             R"([""])"});

std::size_t EndOfScalar(std::string_view text, std::size_t at) {
  if (text[at] != '"') return std::min(text.find_first_of(",]} \n", at), text.size());
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return std::min(at + 1, text.size());
}

// The values inside objects and arrays, as far as the text is JSON.
std::vector<Place> PlacesIn(std::string_view text) {
  constexpr std::size_t kNone = std::string_view::npos;
  std::vector<Place> places;
  std::vector<Place> open;
  std::size_t name = kNone;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    Place place{std::min(name, at), at, at + 1};
    if (c == '{' || c == '[') {
      open.push_back(place);
      name = kNone;
    } else if (!open.empty() && (c == '}' || c == ']')) {
      if (open.size() > 1) places.push_back({open.back().member, open.back().begin, at + 1});
      open.pop_back();
    } else if (!open.empty() && std::string_view(",: \n").find(c) == kNone) {
      place.end = EndOfScalar(text, at);
      name = text.substr(place.end).starts_with(':') ? at : kNone;
      if (name == kNone) places.push_back(place);
    }
    at = place.end;
  }
  return places;
}

std::string WithChangedBytes(std::string text, std::size_t room) {
  const std::size_t size = text.size();
  text.resize(std::max(size + room, std::size_t{1}));
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

// Puts a piece of `donor` into `text`: as a value, beside one, or as a line at the end.
void Graft(std::string& text, const Place& at, std::string_view donor, SplitMix& random) {
  const std::vector<Place> places = PlacesIn(donor);
  if (places.empty()) return;
  const Place from = places[random.Below(places.size())];
  const std::uint64_t how = random.Below(4);
  if (how == 0) {
    donor.remove_prefix(donor.rfind('\n', from.begin) + 1);
    text += '\n' + std::string(donor.substr(0, donor.find('\n')));
  } else if (how == 1 || from.named() != at.named()) {
    text.replace(at.begin, at.end - at.begin, donor.substr(from.begin, from.end - from.begin));
  } else {
    text.insert(at.member, std::string(donor.substr(from.member, from.end - from.member)) + ',');
  }
}

void Change(std::string& text, const Place& at, SplitMix& random) {
  constexpr std::size_t kRoom = 64;
  const std::size_t size = at.end - at.begin;
  const std::uint64_t how = random.Below(5);
  if (how < 2 && size > 1 && text[at.begin] == '"') {
    text.replace(at.begin + 1, size - 2,
                 WithChangedBytes(text.substr(at.begin + 1, size - 2), kRoom));
  } else if (how < 3) {
    text.replace(at.begin, size, kOddValues.at(random.Below(kOddValues.size())));
  } else if (how == 3) {
    Graft(text, at, std::string(text), random);
  } else if (text[at.end] == ',') {
    text.erase(at.member, at.end + 1 - at.member);
  } else {
    const std::size_t begin = at.member - (text[at.member - 1] == ',' ? 1 : 0);
    text.erase(begin, at.end - begin);
  }
}

std::string TextOf(const std::uint8_t* data, std::size_t size) { return {data, data + size}; }

std::size_t Give(const std::string& text, std::uint8_t* out, std::size_t max_size) {
  return text.copy(reinterpret_cast<char*>(out), max_size);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  SplitMix random(seed);
  std::string text = TextOf(data, size);
  const std::vector<Place> places = PlacesIn(text);
  if (places.empty() || random.Below(8) == 0) return LLVMFuzzerMutate(data, size, max_size);
  Change(text, places[random.Below(places.size())], random);
  return Give(text, data, max_size);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* donor, std::size_t donor_size,
                                                 std::uint8_t* out, std::size_t max_size,
                                                 unsigned seed) {
  SplitMix random(seed);
  std::string text = TextOf(data, size);
  const std::vector<Place> places = PlacesIn(text);
  if (places.empty()) return 0;
  Graft(text, places[random.Below(places.size())], TextOf(donor, donor_size), random);
  return Give(text, out, max_size);
}

}  // namespace growler::fuzz
