#include "weights/safetensors.h"

#include <fstream>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace pleat {
namespace {

using nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";

const std::map<std::string, torch::Dtype> kTypes{
    {"BF16", torch::kBFloat16}, {"F16", torch::kFloat16}, {"F32", torch::kFloat32},
    {"F64", torch::kFloat64},   {"I32", torch::kInt32},   {"I64", torch::kInt64}};

/// A file is the size of its header, the header in JSON, and then the tensors' bytes.
class Reader {
 public:
  explicit Reader(const Path& path)
      : path_(path), stream_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {}

  json read_header() {
    uint64_t header_size = 0;
    read(&header_size, sizeof header_size, 0);
    require_within(sizeof header_size, header_size);
    std::string header(header_size, '\0');
    read(header.data(), header_size, sizeof header_size);
    data_start_ = sizeof header_size + header_size;
    return json::parse(header);
  }

  /// Checks the entry even if its data are not wanted, so that a truncated file never passes.
  Tensor read_tensor(const std::string& name, const json& entry, bool is_wanted) {
    const auto dtype = kTypes.find(entry.at("dtype").get<std::string>());
    if (dtype == kTypes.end()) {
      fail("{}: {} has the unsupported type {}", path_, name, entry.at("dtype").dump());
    }
    const auto shape = entry.at("shape").get<std::vector<int64_t>>();
    const auto [first, last] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
    require_within(data_start_, last);
    if (first > last || count_bytes(shape, dtype->second) != static_cast<int64_t>(last - first)) {
      fail("{}: corrupt: the data of {} do not fill its shape", path_, name);
    }
    if (!is_wanted) {
      return {};
    }
    Tensor tensor = torch::empty(shape, dtype->second);
    read(tensor.data_ptr(), tensor.nbytes(), data_start_ + first);
    return tensor;
  }

 private:
  void require_within(uint64_t offset, uint64_t count) const {
    if (count > size_ - offset) {
      fail("{}: truncated, or not a safetensors file", path_);
    }
  }

  void read(void* data, uint64_t count, uint64_t offset) {
    require_within(offset, count);
    stream_.seekg(static_cast<std::streamoff>(offset));
    if (!stream_.read(static_cast<char*>(data), static_cast<std::streamsize>(count))) {
      fail("{}: cannot be read", path_);
    }
  }

  Path path_;
  std::ifstream stream_;
  uint64_t size_;
  uint64_t data_start_ = 0;
};

}  // namespace

TensorFile read_safetensors(const Path& path, const std::function<bool(std::string_view)>& wanted) {
  require_file(path);
  Reader reader(path);
  TensorFile file{.path = path};
  try {
    for (const json header = reader.read_header(); const auto& item : header.items()) {
      if (item.key() == kMetadataKey) {
        item.value().get_to(file.metadata);
      } else if (Tensor tensor =
                     reader.read_tensor(item.key(), item.value(), !wanted || wanted(item.key()));
                 tensor.defined()) {
        file.tensors[item.key()] = std::move(tensor);
      }
    }
  } catch (const json::exception&) {
    fail("{}: corrupt: the safetensors header is malformed", path);
  }
  return file;
}

void write_safetensors(const TensorFile& file) {
  json header{{kMetadataKey, file.metadata}};
  std::vector<Tensor> on_host;
  uint64_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const auto type =
        std::ranges::find(kTypes, tensor.scalar_type(), [](auto& t) { return t.second; });
    TORCH_CHECK(type != kTypes.end(), "cannot store ", name, " of type ", tensor.scalar_type());
    header[name] = {{"dtype", type->first},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {offset, offset + tensor.nbytes()}}};
    offset += tensor.nbytes();
    on_host.push_back(tensor.cpu().contiguous());
  }
  std::string text = header.dump();
  text.append(-text.size() % sizeof offset, ' ');
  const uint64_t size = text.size();

  std::vector<std::string_view> parts{{reinterpret_cast<const char*>(&size), sizeof size}, text};
  std::ranges::transform(on_host, std::back_inserter(parts), bytes_of);
  write_file(file.path, parts);
}

}  // namespace pleat
