#pragma once

#include <memory>
#include <vector>

#include "weights/named_tensors.h"

struct zip;

/// The zip archives that NumPy and PyTorch store tensors in. Pleat's metadata live in the archive's
/// comment, which both ignore.
namespace pleat {

class Archive {
 public:
  /// `kind` completes the message "truncated, or not ...".
  Archive(Path path, std::string_view kind);

  /// The inflated size of each member.
  const std::map<std::string, uint64_t, std::less<>>& members() const { return members_; }
  uint64_t inflated_size() const { return inflated_size_; }

  /// A member as a tensor of bytes, whose checksum has been tested if it has one.
  Tensor read(const std::string& name) const;

  std::map<std::string, std::string> metadata() const;

 private:
  Path path_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::map<std::string, uint64_t, std::less<>> members_;
  uint64_t inflated_size_ = 0;
};

struct ArchiveMember {
  std::string name;
  std::string bytes;
};

/// Stores `members` uncompressed at the file's path, with its metadata.
void write_archive(const TensorFile& file, const std::vector<ArchiveMember>& members);

}  // namespace pleat
