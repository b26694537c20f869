#include "core/discovery/iceberg/iceberg_pointer.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/parse_number.h"
#include "core/catalog/metadata/names.h"
#include "core/codec/compression.h"
#include "core/codec/json.h"
#include "core/codec/saved_text.h"

namespace growler::lake {
namespace {

constexpr const char* kVersionHint = "version-hint.text";

std::string_view WithoutPadding(std::string_view text) {
  constexpr std::string_view kPadding = " \t\r\n";
  text = WithoutByteOrderMark(text);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kPadding)));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

class PointerFinder {
 public:
  PointerFinder(Folders& folders, std::string folder, const FolderListing& listing)
      : folders_(folders), folder_(std::move(folder)), listing_(listing) {
    for (const FolderEntry& entry : listing.entries) {
      if (!entry.is_folder && IsMetadataFileName(entry.name))
        files_.emplace_back(VersionInName(entry.name), entry.name);
    }
    std::ranges::sort(files_);
  }

  std::optional<IcebergPointer> Find(const std::string& hint) && {
    if (files_.empty()) return std::nullopt;
    if (!FollowHint(hint) && !FollowVersionHint()) Choose("highest-version", files_.back().first);
    const std::string_view name = LastSegmentOf(pointer_.location);
    if (const FolderEntry* entry = listing_.Find(name, /*is_folder=*/false))
      pointer_.modified = entry->modified;
    if (!IsOfTable(name)) return std::nullopt;
    return std::move(pointer_);
  }

 private:
  using File = std::pair<std::int64_t, std::string_view>;

  template <typename... Args>
  void Warn(fmt::format_string<Args...> format, Args&&... args) {
    pointer_.warnings.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  [[nodiscard]] auto FilesOf(std::int64_t version) const {
    return std::ranges::equal_range(files_, version, {}, &File::first);
  }

  [[nodiscard]] bool HasHadoopFile(std::int64_t version) const {
    return std::ranges::any_of(FilesOf(version),
                               [](const File& file) { return file.second[0] == 'v'; });
  }

  void Choose(std::string_view rule, std::int64_t version) {
    std::vector<std::string_view> names;
    for (const File& file : FilesOf(version)) names.push_back(file.second);
    pointer_.rule = rule;
    pointer_.location = fmt::format("{}/{}", folder_, names.back());
    pointer_.tied = names.size() > 1;
    if (pointer_.tied) Warn("tie: {} have the same version", fmt::join(names, " and "));
  }

  void WarnIfStale(std::string_view source) {
    const std::string_view name = LastSegmentOf(pointer_.location);
    if (VersionInName(name) >= files_.back().first) return;
    Warn("stale hint: {} gives {}, but there is {}", source, name, files_.back().second);
  }

  Result<std::string> TextAt(const std::string& url) {
    Result<std::string> text = folders_.Read(url);
    return text && HasGzipMark(*text) ? Gunzip(*text) : std::move(text);
  }

  static std::string UuidIn(const Result<std::string>& text) {
    const Json json = ParseJson(text.value_or("")).value_or(Json());
    return std::string(AsText(MemberOf(json, "table-uuid")));
  }

  bool FollowHint(const std::string& hint) {
    if (hint.empty()) return false;
    const Result<std::string> hinted = TextAt(hint);
    const std::string own = UuidIn(TextAt(fmt::format("{}/{}", folder_, files_.back().second)));
    if (!hinted || (!own.empty() && UuidIn(hinted) != own)) {
      Warn("stale hint: metadataLocationHint is ignored. {}",
           hinted ? hint + " is another table's" : hinted.error().message);
      pointer_.hint_failed = true;
      return false;
    }
    pointer_.rule = "hint";
    pointer_.location = hint;
    WarnIfStale("metadataLocationHint");
    return true;
  }

  bool FollowVersionHint() {
    if (listing_.Find(kVersionHint, /*is_folder=*/false) == nullptr) return false;
    const Result<std::string> read = folders_.Read(fmt::format("{}/{}", folder_, kVersionHint));
    if (!read) {
      Warn("{} is ignored. {}", kVersionHint, read.error().message);
      pointer_.hint_failed = true;
      return false;
    }
    const std::string text(WithoutPadding(*read).substr(0, catalog::kMaxLocationBytes));
    const bool is_number = text.find_first_not_of("0123456789") == std::string::npos;
    std::int64_t version = is_number ? VersionInName(text + '.') : -1;
    // Some writers put a file's name there, with or without its ending.
    const auto named = std::ranges::find_if(files_, [&](const File& file) {
      return file.second == text || file.second == text + ".metadata.json";
    });
    if (named != files_.end()) {
      pointer_.rule = "version-hint";
      pointer_.location = fmt::format("{}/{}", folder_, named->second);
    } else if (version >= 0 && !FilesOf(version).empty()) {
      // Hadoop's tables commit by making the next file, and only then write the hint.
      const std::int64_t hinted = version;
      while (HasHadoopFile(version + 1)) ++version;
      if (version > hinted)
        Warn("stale hint: {} says {}, and Iceberg steps on to {}", kVersionHint, hinted, version);
      Choose("version-hint", version);
    } else {
      Warn("stale hint: {} says {:?}, which is not a metadata file here", kVersionHint,
           text.substr(0, 80));
      return false;
    }
    WarnIfStale(kVersionHint);
    return true;
  }

  // A view's files are named like a table's. A file with no number may be anybody's.
  bool IsOfTable(std::string_view name) {
    const Result<std::string> text = TextAt(pointer_.location);
    if (text && text->find("\"view-uuid\"") != std::string::npos &&
        ParseJson(*text).value_or(Json()).contains("view-uuid")) {
      return false;
    }
    if (text && text->find("\"last-column-id\"") != std::string::npos) return true;
    Warn("{} is not usable: {}", name,
         text ? "it is not a table's metadata" : text.error().message);
    return !text || VersionInName(name) >= 0;
  }

  Folders& folders_;
  std::string folder_;
  const FolderListing& listing_;
  std::vector<File> files_;  // By version, and then by name.
  IcebergPointer pointer_;
};

}  // namespace

Result<std::optional<IcebergPointer>> FindIcebergPointer(Folders& folders, const std::string& table,
                                                         const std::string& hint,
                                                         Folders::Times times) {
  std::string folder = table + "/metadata";
  GROWLER_ASSIGN_OR_RETURN(const FolderListing listing, folders.Open(folder, times));
  return PointerFinder(folders, std::move(folder), listing).Find(hint);
}

std::int64_t VersionInName(std::string_view name) {
  if (name.starts_with('v')) name.remove_prefix(1);
  const std::size_t end = name.find_first_of("-.");
  const auto version = ParseNumber<std::uint32_t>(name.substr(0, end));
  // Hadoop's tables first write <uuid>.metadata.json, whose first part may be all digits.
  constexpr std::size_t kUuidBytes = 36;
  const bool is_uuid = name.find('.') == kUuidBytes && std::ranges::count(name, '-') == 4;
  return version && end != std::string_view::npos && !is_uuid ? std::int64_t{*version} : -1;
}

bool IsMetadataFileName(std::string_view name) {
  return !name.starts_with('.') &&
         (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz"));
}

}  // namespace growler::lake
