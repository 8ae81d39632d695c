#include "weights/npz.h"

#include <list>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <zip.h>

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kSuffix = ".npy";

const std::map<std::string_view, torch::Dtype> kTypes{
    {"<f2", torch::kFloat16}, {"<f4", torch::kFloat32}, {"<f8", torch::kFloat64},
    {"|i1", torch::kInt8},    {"<i2", torch::kInt16},   {"<i4", torch::kInt32},
    {"<i8", torch::kInt64},   {"|u1", torch::kUInt8},   {"|b1", torch::kBool}};

/// One .npy member of an archive, read from front to back.
class Member {
 public:
  Member(zip_t* archive, const zip_stat_t& entry, const Path& path)
      : file_(zip_fopen_index(archive, entry.index, 0), zip_fclose),
        left_(entry.size),
        place_(fmt::format("{}: {}", path, entry.name)) {
    if (!file_) {
      fail("{}: {}", place_, zip_strerror(archive));
    }
  }

  std::optional<Tensor> read_array() {
    const std::string header = read_header();
    const std::string_view type = field(header, "descr", '\'', '\'');
    if (type.size() > 1 && std::string_view("OSU").find(type[1]) != std::string_view::npos) {
      return std::nullopt;
    }
    const auto dtype = kTypes.find(type);
    if (dtype == kTypes.end()) {
      fail("{}: arrays of type '{}' are not supported", place_, type);
    }
    std::vector<int64_t> shape = parse_shape(field(header, "shape", '(', ')'));
    if (count_bytes(shape, dtype->second) != static_cast<int64_t>(left_)) {
      fail("{}: truncated or corrupt: the data do not fill the shape", place_);
    }
    const bool is_transposed = trim(field(header, "fortran_order", ':', ',')) == "True";
    if (is_transposed) {
      std::ranges::reverse(shape);
    }
    const Tensor array = torch::empty(shape, dtype->second);
    read(array.data_ptr(), left_);
    if (char past_end = 0; zip_fread(file_.get(), &past_end, 1) != 0) {  // Tests the checksum.
      fail("{}: corrupt: {}", place_, zip_file_strerror(file_.get()));
    }
    return is_transposed && array.dim() > 1 ? array.numpy_T().contiguous() : array;
  }

 private:
  void read(void* data, uint64_t size) {
    if (size > left_ || zip_fread(file_.get(), data, size) != static_cast<zip_int64_t>(size)) {
      fail("{}: truncated or corrupt", place_);
    }
    left_ -= size;
  }

  std::string read_header() {
    std::string start(kMagic.size() + 2, '\0');
    read(start.data(), start.size());
    if (!start.starts_with(kMagic)) {
      fail("{}: not a NumPy array", place_);
    }
    uint32_t size = 0;
    read(&size, start[kMagic.size()] == 1 ? 2 : 4);
    std::string header(std::min<uint64_t>(size, left_), '\0');
    read(header.data(), size);
    return header;
  }

  /// The text between `open` and `close` after `key` in a Python dictionary.
  std::string_view field(std::string_view header, std::string_view key, char open,
                         char close) const {
    const size_t name = header.find(fmt::format("'{}':", key));
    const size_t first = name == header.npos ? name : header.find(open, name + key.size() + 2);
    const size_t last = first == header.npos ? first : header.find(close, first + 1);
    if (last == header.npos) {
      fail("{}: corrupt: the header has no {}", place_, key);
    }
    return header.substr(first + 1, last - first - 1);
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

  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  uint64_t left_;
  std::string place_;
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
  require_file(path);
  int error = 0;
  const Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &error), zip_discard);
  if (!archive) {
    fail("{}: {}", path,
         error == ZIP_ER_OPEN ? "cannot be opened" : "truncated, or not an .npz archive");
  }
  TensorFile file{.path = path};
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), index, 0, &entry) != 0) {
      fail("{}: corrupt: {}", path, zip_strerror(archive.get()));
    }
    const std::string name = entry.name;
    if (name.ends_with(kSuffix)) {
      if (auto array = Member(archive.get(), entry, path).read_array()) {
        file.tensors[name.substr(0, name.size() - kSuffix.size())] = *array;
      }
    }
  }
  const auto comment = nlohmann::json::parse(zip_get_archive_comment(archive.get(), nullptr, 0),
                                             nullptr, /*allow_exceptions=*/false);
  if (comment.is_object() && std::ranges::all_of(comment, &nlohmann::json::is_string)) {
    comment.get_to(file.metadata);
  }
  return file;
}

void write_npz(const TensorFile& file) {
  replace_file(file.path, [&](const Path& temporary) {
    Archive archive(zip_open(temporary.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    const auto check = [&](bool succeeded) {
      if (!succeeded) {
        fail("{}: cannot write: {}", file.path,
             archive ? zip_strerror(archive.get()) : "no access");
      }
    };
    check(archive != nullptr);
    std::list<std::string> members;  // The archive reads them as it closes.
    for (const auto& [name, tensor] : file.tensors) {
      const std::string& bytes = members.emplace_back(to_npy(tensor));
      zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
      const zip_int64_t index =
          zip_file_add(archive.get(), (name + std::string(kSuffix)).c_str(), source, 0);
      check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    const std::string comment = nlohmann::json(file.metadata).dump();
    check(zip_set_archive_comment(archive.get(), comment.data(), comment.size()) == 0);
    check(zip_close(archive.get()) == 0);
    std::ignore = archive.release();  // Closing freed it.
  });
}

}  // namespace pleat
