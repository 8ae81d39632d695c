#include "weights/torch_file.h"

#include <ranges>

#include "base/error.h"
#include "weights/archive.h"
#include "weights/pickle.h"
#include "weights/size_limits.h"

namespace pleat {
namespace {

using Kind = PickleValue::Kind;

constexpr std::string_view kPickleName = "data.pkl";
constexpr std::string_view kHelpers = "torch._utils";
constexpr std::string_view kMakeTensor = "_rebuild_tensor_v2";

const std::map<std::string_view, torch::Dtype> kStorageTypes{
    {"BFloat16Storage", torch::kBFloat16}, {"HalfStorage", torch::kFloat16},
    {"FloatStorage", torch::kFloat32},     {"DoubleStorage", torch::kFloat64},
    {"CharStorage", torch::kInt8},         {"ShortStorage", torch::kInt16},
    {"IntStorage", torch::kInt32},         {"LongStorage", torch::kInt64},
    {"ByteStorage", torch::kUInt8},        {"BoolStorage", torch::kBool}};

/// Whether `value` wraps a tensor that has Python attributes, or is of a subclass.
bool is_decorated(const PickleValue& value) {
  return value.is_call("torch._tensor", "_rebuild_from_type_v2");
}

/// Of any kind: PyTorch has a function to rebuild each.
bool is_tensor(const PickleValue& value) {
  return is_decorated(value) || (value.kind == Kind::kCall && value.callee->kind == Kind::kName &&
                                 value.callee->items[0]->text == kHelpers &&
                                 value.callee->items[1]->text.starts_with("_rebuild_"));
}

/// Stands for a tensor that is sparse, quantised, without data or of a rare type. That is an error
/// only if the model needs it, and not if it is some other part of a checkpoint.
Tensor unread_tensor() { return torch::empty({0}); }

/// Where a tensor lies in its storage, in elements.
struct View {
  int64_t offset;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;

  /// The view must not be empty.
  bool fits(int64_t storage_size) const {
    int64_t last = offset;
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      int64_t reach = 0;
      if (strides[dim] < 0 || __builtin_mul_overflow(strides[dim], shape[dim] - 1, &reach) ||
          __builtin_add_overflow(last, reach, &last)) {
        return false;
      }
    }
    return offset >= 0 && last < storage_size;
  }
};

class Reader {
 public:
  explicit Reader(const Path& path)
      : archive_(path, "a file of torch.save from PyTorch 1.6 or later"),
        file_{.path = path, .metadata = archive_.metadata()} {}

  TensorFile read_file() {
    const auto& members = archive_.members();
    const auto index = std::ranges::find_if(members, [](const auto& member) {
      return member.first.substr(member.first.find('/') + 1) == kPickleName;
    });
    if (index == members.end()) {
      fail("{}: not a file of torch.save: the archive has no {}", file_.path, kPickleName);
    }
    folder_ = index->first.substr(0, index->first.size() - kPickleName.size());
    if (members.contains(folder_ + "byteorder") &&
        bytes_of(archive_.read(folder_ + "byteorder")) != "little") {
      fail("{}: big-endian files are not supported", file_.path);
    }
    require_small_index(file_.path, index->second);
    const Tensor bytes = archive_.read(index->first);
    visit(Pickle(bytes_of(bytes), fmt::format("{}: {}", file_.path, kPickleName)).root(), "");
    return std::move(file_);
  }

 private:
  void visit(const PickleValue& value, const std::string& name) {
    if (is_tensor(value)) {
      const PickleValue* arguments = dense_arguments(value, name);
      file_.tensors[name] = arguments != nullptr ? read_tensor(*arguments, name) : unread_tensor();
    } else if (value.kind == Kind::kInteger) {
      file_.metadata.emplace(name, fmt::to_string(value.integer));
    } else if (value.kind == Kind::kReal) {
      file_.metadata.emplace(name, fmt::to_string(value.real));
    } else if (value.kind == Kind::kDictionary || value.kind == Kind::kCall) {
      visit_children(value, name);
    }
  }

  /// Shared values can make a short pickle a vast tree, hence the limits.
  void visit_children(const PickleValue& parent, const std::string& name) {
    constexpr size_t kMostEntries = 250'000;
    constexpr size_t kDeepest = 32;
    constexpr size_t kLongestName = 300;
    if (ancestors_.size() == kDeepest || std::ranges::contains(ancestors_, &parent)) {
      return;
    }
    entries_ += 1 + parent.items.size() / 2;
    if (entries_ > kMostEntries) {
      fail("{}: its dictionaries have more than the limit of {} entries", file_.path, kMostEntries);
    }
    ancestors_.push_back(&parent);
    const std::string prefix = name.empty() ? name : name + "/";
    for (size_t index = 0; index + 1 < parent.items.size(); index += 2) {
      const PickleValue& key = *parent.items[index];
      if (key.kind == Kind::kText && prefix.size() + key.text.size() <= kLongestName) {
        visit(*parent.items[index + 1], prefix + std::string(key.text));
      }
    }
    if (parent.state != nullptr) {
      visit(*parent.state, name);
    }
    ancestors_.pop_back();
  }

  /// Those of kMakeTensor, or null if the tensor is rebuilt in another way.
  const PickleValue* dense_arguments(const PickleValue& tensor, const std::string& name) const {
    const bool is_parameter = tensor.is_call(kHelpers, "_rebuild_parameter") ||
                              tensor.is_call(kHelpers, "_rebuild_parameter_with_state");
    const PickleValue& data = is_parameter ? item(*tensor.arguments, 0, Kind::kCall, name) : tensor;
    if (is_decorated(data)) {  // A function, the class, the function's arguments, the attributes
      return item(*data.arguments, 0, Kind::kName, name).is_name(kHelpers, kMakeTensor)
                 ? &item(*data.arguments, 2, Kind::kSequence, name)
                 : nullptr;
    }
    return data.is_call(kHelpers, kMakeTensor) ? data.arguments : nullptr;
  }

  /// The arguments are a storage, an offset, a shape and strides. The storage's id is "storage",
  /// its class, its key, its device and its size.
  Tensor read_tensor(const PickleValue& arguments, const std::string& name) {
    const PickleValue& id = *item(arguments, 0, Kind::kPersistent, name).arguments;
    const auto type = kStorageTypes.find(item(id, 1, Kind::kName, name).items[1]->text);
    if (type == kStorageTypes.end()) {
      return unread_tensor();
    }
    const torch::Dtype dtype = type->second;
    const View view{item(arguments, 1, Kind::kInteger, name).integer,
                    integers(item(arguments, 2, Kind::kSequence, name), name),
                    integers(item(arguments, 3, Kind::kSequence, name), name)};
    const int64_t bytes = count_bytes(view.shape, dtype).value_or(-1);
    if (bytes < 0 || view.strides.size() != view.shape.size()) {
      refuse_record(name);
    }
    if (bytes == 0) {
      return torch::empty(view.shape, dtype);
    }
    const Tensor& storage = read_storage(item(id, 2, Kind::kText, name));
    const int64_t size = item(id, 4, Kind::kInteger, name).integer;
    if (count_bytes({size}, dtype) != storage.numel() || !view.fits(size)) {
      fail("{}: corrupt: the data of {} do not fill its shape", file_.path, name);
    }
    constexpr uint64_t kMostSharing = 8;  // Whoever uses the tensors will copy them.
    viewed_bytes_ += bytes;
    if (viewed_bytes_ > kMostSharing * archive_.inflated_size()) {
      fail("{}: its tensors are more than {} times as large as their data, which is the limit",
           file_.path, kMostSharing);
    }
    return storage.view(dtype).as_strided(view.shape, view.strides, view.offset);
  }

  const Tensor& read_storage(const PickleValue& key) {
    Tensor& storage = storages_[key.text];
    if (!storage.defined()) {
      storage = archive_.read(fmt::format("{}data/{}", folder_, key.text));
    }
    return storage;
  }

  [[noreturn]] void refuse_record(const std::string& name) const {
    fail("{}: corrupt: the record of the tensor {} is malformed", file_.path, name);
  }

  const PickleValue& item(const PickleValue& tuple, size_t index, Kind kind,
                          const std::string& name) const {
    if (index >= tuple.items.size() || tuple.items[index]->kind != kind) {
      refuse_record(name);
    }
    return *tuple.items[index];
  }

  std::vector<int64_t> integers(const PickleValue& tuple, const std::string& name) const {
    std::vector<int64_t> values(tuple.items.size());
    for (size_t index = 0; index < values.size(); ++index) {
      values[index] = item(tuple, index, Kind::kInteger, name).integer;
    }
    return values;
  }

  Archive archive_;
  TensorFile file_;
  std::string folder_;  ///< Of all members, with its slash
  std::map<std::string_view, Tensor> storages_;
  std::vector<const PickleValue*> ancestors_;
  size_t entries_ = 0;
  uint64_t viewed_bytes_ = 0;
};

std::string pickled_integers(torch::IntArrayRef values) {
  return pickled::tuple(
      std::ranges::to<std::vector>(std::views::transform(values, pickled::integer)));
}

std::string empty_dictionary() {
  return pickled::call(pickled::name("collections", "OrderedDict"), {});
}

/// A contiguous tensor that is the whole of the storage `key`.
std::string pickled_tensor(const Tensor& tensor, const std::string& key) {
  const auto type =
      std::ranges::find(kStorageTypes, tensor.scalar_type(), [](auto& t) { return t.second; });
  TORCH_CHECK(type != kStorageTypes.end(), "cannot store the type ", tensor.scalar_type());
  const std::string storage = pickled::persistent(
      pickled::tuple({pickled::text("storage"), pickled::name("torch", type->first),
                      pickled::text(key), pickled::text("cpu"), pickled::integer(tensor.numel())}));
  return pickled::call(
      pickled::name(kHelpers, kMakeTensor),
      {storage, /*offset=*/pickled::integer(0), pickled_integers(tensor.sizes()),
       pickled_integers(tensor.strides()), /*requires_grad=*/pickled::boolean(false),
       /*hooks=*/empty_dictionary()});
}

}  // namespace

TensorFile read_torch_file(const Path& path) { return Reader(path).read_file(); }

void write_torch_file(const TensorFile& file) {
  std::vector<ArchiveMember> members{{"archive/version", "3\n"}, {"archive/byteorder", "little"}};
  std::vector<std::string> items;
  for (const auto& [name, stored] : file.tensors) {
    const Tensor tensor = stored.cpu().contiguous();
    const std::string key = std::to_string(items.size() / 2);
    items.insert(items.end(), {pickled::text(name), pickled_tensor(tensor, key)});
    members.push_back({"archive/data/" + key, std::string(bytes_of(tensor))});
  }
  members.push_back({fmt::format("archive/{}", kPickleName),
                     pickled::document(pickled::with_items(empty_dictionary(), items))});
  write_archive(file, members);
}

}  // namespace pleat
