#include "weights/npz.h"

#include <cstring>
#include <numeric>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/text.h"
#include "weights/archive.h"

namespace pleat {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kSuffix = ".npy";

const std::map<std::string_view, torch::Dtype> kTypes{
    {"<f2", torch::kFloat16}, {"<f4", torch::kFloat32}, {"<f8", torch::kFloat64},
    {"|i1", torch::kInt8},    {"<i2", torch::kInt16},   {"<i4", torch::kInt32},
    {"<i8", torch::kInt64},   {"|u1", torch::kUInt8},   {"<u2", torch::kUInt16},
    {"<u4", torch::kUInt32},  {"<u8", torch::kUInt64},  {"|b1", torch::kBool}};

/// An .npy file: the magic, a version, the size of the header, the header, and the data.
class Npy {
 public:
  Npy(std::string_view bytes, std::string place) : rest_(bytes), place_(std::move(place)) {
    if (take(kMagic.size()) != kMagic) {
      fail("{}: not a NumPy array", place_);
    }
    const std::string_view size_bytes = take(take(2).front() == 1 ? 2 : 4);
    uint32_t size = 0;
    std::memcpy(&size, size_bytes.data(), size_bytes.size());
    if (size > std::numeric_limits<uint16_t>::max()) {  // Only arrays of records need more.
      fail("{}: the header is larger than the limit of 64 KiB", place_);
    }
    header_ = take(size);
  }

  std::optional<Tensor> array() const {
    const std::string_view type = field("descr", '\'', '\'');
    if (type.size() > 1 && std::string_view("OSU").contains(type[1])) {
      return std::nullopt;
    }
    const auto dtype = kTypes.find(type);
    if (dtype == kTypes.end()) {
      fail("{}: arrays of type {:?} are not supported", place_, type);
    }
    const std::vector<int64_t> shape = parse_shape(field("shape", '(', ')'));
    if (count_bytes(shape, dtype->second) != std::ssize(rest_)) {
      fail("{}: truncated or corrupt: the data do not fill the shape", place_);
    }
    std::vector<int64_t> layout(shape.size());  // The dimensions, from the slowest in memory
    std::iota(layout.begin(), layout.end(), 0);
    if (trim(field("fortran_order", ':', ',')) == "True") {
      std::ranges::reverse(layout);
    }
    const Tensor values = torch::empty_permuted(shape, layout, dtype->second);
    rest_.copy(static_cast<char*>(values.data_ptr()), rest_.size());
    return values.contiguous();
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) {
      fail("{}: truncated or corrupt", place_);
    }
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  /// The text between `open` and `close` after `key` in the header, a Python dictionary.
  std::string_view field(std::string_view key, char open, char close) const {
    const size_t name = header_.find(fmt::format("'{}':", key));
    const size_t first = name == header_.npos ? name : header_.find(open, name + key.size() + 2);
    const size_t last = first == header_.npos ? first : header_.find(close, first + 1);
    if (last == header_.npos) {
      fail("{}: corrupt: the header has no {}", place_, key);
    }
    return header_.substr(first + 1, last - first - 1);
  }

  static std::vector<int64_t> parse_shape(std::string_view sizes) {
    std::vector<int64_t> shape;
    for (const std::string_view size : split(sizes, ',')) {
      if (!trim(size).empty()) {
        shape.push_back(parse_number<int64_t>(trim(size)).value_or(-1));
      }
    }
    return shape;
  }

  std::string_view rest_;
  std::string place_;
  std::string_view header_;
};

std::string to_npy(const Tensor& tensor) {
  const auto type =
      std::ranges::find(kTypes, tensor.scalar_type(), [](auto& t) { return t.second; });
  TORCH_CHECK(type != kTypes.end(), "NumPy has no type ", tensor.scalar_type());
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type->first,
                  fmt::join(tensor.sizes(), ", "), tensor.dim() == 1 ? "," : "");
  constexpr size_t kAlignment = 64;
  const size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  header.append(-unpadded % kAlignment, ' ').push_back('\n');
  const std::string version_and_size{1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  return fmt::format("{}{}{}{}", kMagic, version_and_size, header,
                     bytes_of(tensor.cpu().contiguous()));
}

}  // namespace

TensorFile read_npz(const Path& path) {
  const Archive archive(path, "an .npz archive");
  TensorFile file{.path = path, .metadata = archive.metadata()};
  for (const auto& [name, size] : archive.members()) {
    if (name.ends_with(kSuffix)) {
      const Tensor bytes = archive.read(name);
      if (const auto array = Npy(bytes_of(bytes), fmt::format("{}: {}", path, name)).array()) {
        file.tensors[name.substr(0, name.size() - kSuffix.size())] = *array;
      }
    }
  }
  return file;
}

void write_npz(const TensorFile& file) {
  std::vector<ArchiveMember> members;
  members.reserve(file.tensors.size());
  for (const auto& [name, tensor] : file.tensors) {
    members.push_back({name + std::string(kSuffix), to_npy(tensor)});
  }
  write_archive(file, members);
}

}  // namespace pleat
