#include "weights/archive.h"

#include <nlohmann/json.hpp>
#include <zip.h>

#include "base/error.h"
#include "weights/size_limits.h"

namespace pleat {

Archive::Archive(Path path, std::string_view kind)
    : path_(std::move(path)), zip_(nullptr, zip_discard) {
  const uint64_t limit = largest_inflated_size(tensor_file_size(path_));
  int error = 0;
  zip_.reset(zip_open(path_.c_str(), ZIP_RDONLY, &error));
  if (error == ZIP_ER_OPEN) {
    fail("{}: cannot be opened", path_);
  }
  if (!zip_) {
    fail("{}: truncated, or not {}", path_, kind);
  }
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) {
      fail("{}: corrupt: {}", path_, zip_strerror(zip_.get()));
    }
    if (entry.size > limit - inflated_size_) {
      fail("{}: inflates to more than {} bytes, the limit for an archive of its size", path_,
           limit);
    }
    inflated_size_ += entry.size;
    members_.emplace(entry.name, entry.size);
  }
}

Tensor Archive::read(const std::string& name) const {
  const auto member = members_.find(name);
  if (member == members_.end()) {
    fail("{}: corrupt: the archive has no {}", path_, name);
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(zip_.get(), name.c_str(), 0), zip_fclose);
  if (!file) {
    fail("{}: {}: {}", path_, name, zip_strerror(zip_.get()));
  }
  Tensor bytes = torch::empty({static_cast<int64_t>(member->second)}, torch::kUInt8);
  zip_stat_t entry;  // torch.save states a checksum of zero if it is told to compute none.
  const bool has_checksum = zip_stat(zip_.get(), name.c_str(), 0, &entry) != 0 || entry.crc != 0;
  char past_end = 0;  // Reading on to the end tests the checksum.
  if (zip_fread(file.get(), bytes.data_ptr(), bytes.nbytes()) != bytes.numel() ||
      (has_checksum && zip_fread(file.get(), &past_end, 1) != 0)) {
    fail("{}: {}: truncated or corrupt", path_, name);
  }
  return bytes;
}

std::map<std::string, std::string> Archive::metadata() const {
  const char* text = zip_get_archive_comment(zip_.get(), nullptr, 0);
  const auto comment =
      nlohmann::json::parse(text != nullptr ? text : "", nullptr, /*allow_exceptions=*/false);
  std::map<std::string, std::string> metadata;
  if (comment.is_object() && std::ranges::all_of(comment, &nlohmann::json::is_string)) {
    comment.get_to(metadata);
  }
  return metadata;
}

void write_archive(const TensorFile& file, const std::vector<ArchiveMember>& members) {
  replace_file(file.path, [&](const Path& temporary) {
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open(temporary.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    const auto check = [&](bool succeeded) {
      if (!succeeded) {
        fail("{}: cannot write: {}", file.path,
             archive ? zip_strerror(archive.get()) : "no access");
      }
    };
    check(archive != nullptr);
    for (const auto& [name, bytes] : members) {
      zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
      const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, 0);
      check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    const std::string comment = nlohmann::json(file.metadata).dump();
    check(zip_set_archive_comment(archive.get(), comment.data(), comment.size()) == 0);
    check(zip_close(archive.get()) == 0);
    std::ignore = archive.release();  // Closing freed it.
  });
}

}  // namespace pleat
