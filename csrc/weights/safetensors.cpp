// A file is the size of its header, the header in JSON, and then the tensors' bytes with no gaps.

#include "weights/safetensors.h"

#include <cstring>
#include <fstream>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/checksum.h"
#include "base/text.h"
#include "weights/format_version.h"
#include "weights/size_limits.h"

namespace pleat {
namespace {

using nlohmann::json;
using Metadata = decltype(TensorFile::metadata);

constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kHeaderChecksumKey = "pleat_header_crc32";
constexpr const char* kTensorChecksumsKey = "pleat_tensor_crc32";  // In the order of the names

const std::map<std::string, torch::Dtype> kTypes{
    {"BF16", torch::kBFloat16}, {"F16", torch::kFloat16}, {"F32", torch::kFloat32},
    {"F64", torch::kFloat64},   {"I32", torch::kInt32},   {"I64", torch::kInt64}};

/// What the header says about a tensor.
struct Entry {
  std::string name;
  std::string dtype;
  std::vector<int64_t> shape;
  std::array<uint64_t, 2> offsets{};
  std::string checksum;  ///< Empty if the file has none
};

std::string checksum(std::string_view bytes) { return fmt::format("{:08x}", checksum_of(bytes)); }

/// Offsets and spacing do not count, so a file stays valid if another program saves it unchanged.
/// A wrong offset fails its tensor's checksum.
std::string header_checksum(const Metadata& metadata, const std::vector<Entry>& entries) {
  json content{{kMetadataKey, metadata}};
  for (const Entry& entry : entries) {
    content[entry.name] = {{"dtype", entry.dtype}, {"shape", entry.shape}};
  }
  return checksum(content.dump());
}

/// Throws unless `list` has only such numbers. The library would cast any other, in range or not.
json whole_numbers(json list) {
  for (const json& number : list) {
    std::ignore = number.get_ref<const json::number_unsigned_t&>();
  }
  return list;
}

class Reader {
 public:
  explicit Reader(const Path& path)
      : file_{.path = path}, left_(tensor_file_size(path)), stream_(path, std::ios::binary) {
    if (!stream_) {
      fail("{}: cannot read: {}", path, std::strerror(errno));
    }
  }

  TensorFile read_file(const NameFilter& wanted) {
    try {
      read_header();
    } catch (const json::exception&) {
      fail("{}: corrupt: the safetensors header is malformed", file_.path);
    }
    // With two keys, damage to the name of one cannot make the file pass for one that has none.
    if (file_.metadata.contains(kHeaderChecksumKey) ||
        file_.metadata.contains(kTensorChecksumsKey)) {
      take_checksums();
    }
    std::ranges::sort(entries_, {}, &Entry::offsets);
    for (uint64_t offset = 0; const Entry& entry : entries_) {
      if (std::exchange(offset, entry.offsets[1]) != entry.offsets[0]) {
        fail("{}: corrupt: the data of {} do not follow the tensor before", file_.path, entry.name);
      }
      if (Tensor tensor = read_tensor(entry); !wanted || wanted(entry.name)) {
        file_.tensors[entry.name] = std::move(tensor);
      }
    }
    if (left_ > 0) {
      fail("{}: corrupt: {} bytes follow the last tensor", file_.path, left_);
    }
    return std::move(file_);
  }

 private:
  void read_header() {
    uint64_t size = 0;
    read(&size, sizeof size);
    require_left(size);
    require_small_index(file_.path, size);
    std::string text(size, '\0');
    read(text.data(), size);

    std::ranges::replace(text, '\0', '\1');  // The parser would stop at a NUL, and not object.
    json header = json::parse(text);
    auto& items = header.get_ref<json::object_t&>();
    if (const auto metadata = items.extract(kMetadataKey)) {
      metadata.mapped().get_to(file_.metadata);
    }
    require_known_version(file_);
    for (const auto& [name, item] : items) {
      Entry& entry = entries_.emplace_back();
      entry.name = name;
      item.at("dtype").get_to(entry.dtype);
      whole_numbers(item.at("shape")).get_to(entry.shape);
      whole_numbers(item.at("data_offsets")).get_to(entry.offsets);
    }
  }

  /// Checks the header, and moves the tensors' checksums from the metadata to their entries.
  void take_checksums() {
    Metadata& metadata = file_.metadata;
    const auto stated = metadata.extract(kHeaderChecksumKey);
    const bool is_intact = stated && stated.mapped() == header_checksum(metadata, entries_);
    const std::vector<std::string_view> checksums = words(metadata[kTensorChecksumsKey]);
    if (!is_intact || checksums.size() != entries_.size()) {
      fail("{}: corrupt: the header does not match its checksum", file_.path);
    }
    for (size_t index = 0; index < entries_.size(); ++index) {
      entries_[index].checksum = checksums[index];
    }
    metadata.erase(kTensorChecksumsKey);
  }

  Tensor read_tensor(const Entry& entry) {
    const auto dtype = kTypes.find(entry.dtype);
    if (dtype == kTypes.end()) {
      fail("{}: {} has the unsupported type {}", file_.path, entry.name, entry.dtype);
    }
    const uint64_t size = entry.offsets[1] - entry.offsets[0];
    if (count_bytes(entry.shape, dtype->second) != static_cast<int64_t>(size)) {
      fail("{}: corrupt: the data of {} do not fill its shape", file_.path, entry.name);
    }
    require_left(size);
    Tensor tensor = torch::empty(entry.shape, dtype->second);
    read(tensor.data_ptr(), size);
    if (!entry.checksum.empty() && entry.checksum != checksum(bytes_of(tensor))) {
      fail("{}: corrupt: the tensor {} does not match its checksum", file_.path, entry.name);
    }
    return tensor;
  }

  void require_left(uint64_t count) const {
    if (count > left_) {
      fail("{}: truncated, or not a safetensors file", file_.path);
    }
  }

  void read(void* data, uint64_t count) {
    require_left(count);
    if (!stream_.read(static_cast<char*>(data), static_cast<std::streamsize>(count))) {
      fail("{}: cannot be read", file_.path);
    }
    left_ -= count;
  }

  TensorFile file_;
  uint64_t left_;
  std::ifstream stream_;
  std::vector<Entry> entries_;
};

std::string header_text(Metadata metadata, const std::vector<Entry>& entries) {
  json header;
  std::vector<std::string_view> checksums;
  for (const Entry& entry : entries) {
    header[entry.name] = {
        {"dtype", entry.dtype}, {"shape", entry.shape}, {"data_offsets", entry.offsets}};
    checksums.emplace_back(entry.checksum);
  }
  metadata[kTensorChecksumsKey] = fmt::to_string(fmt::join(checksums, " "));
  metadata.emplace(kHeaderChecksumKey, header_checksum(metadata, entries));
  header[kMetadataKey] = metadata;
  std::string text = header.dump();
  text.append(-text.size() % sizeof(uint64_t), ' ');
  return text;
}

}  // namespace

TensorFile read_safetensors(const Path& path, const NameFilter& wanted) {
  return Reader(path).read_file(wanted);
}

void write_safetensors(const TensorFile& file) {
  std::vector<Entry> entries;
  std::vector<Tensor> on_host;
  uint64_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const auto type =
        std::ranges::find(kTypes, tensor.scalar_type(), [](auto& t) { return t.second; });
    TORCH_CHECK(type != kTypes.end(), "cannot store ", name, " of type ", tensor.scalar_type());
    const std::string_view bytes = bytes_of(on_host.emplace_back(tensor.cpu().contiguous()));
    entries.push_back({.name = name,
                       .dtype = type->first,
                       .shape = tensor.sizes().vec(),
                       .offsets = {offset, offset + bytes.size()},
                       .checksum = checksum(bytes)});
    offset += bytes.size();
  }
  const std::string header = header_text(file.metadata, entries);
  const uint64_t size = header.size();
  require_small_index(file.path, size);  // Or nothing could read the file again.

  std::vector<std::string_view> parts{{reinterpret_cast<const char*>(&size), sizeof size}, header};
  std::ranges::transform(on_host, std::back_inserter(parts), bytes_of);
  write_file(file.path, parts);
}

}  // namespace pleat
