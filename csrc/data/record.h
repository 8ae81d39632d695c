#pragma once

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>

/// Structs as bytes, for the cache. A struct that holds strings or vectors needs a function
/// `fields(Struct&)` in its namespace, which ties its members.
namespace pleat {

/// Passes the bytes of `value` through `stream`, which either stores or fills them. So one walk
/// over the fields serves both writing and reading.
template <typename Value>
void transfer(Value& value, const auto& stream) {
  const auto each = [&](auto&... parts) { (transfer(parts, stream), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    stream(&value, sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    bool has_value = value.has_value();
    each(has_value);
    if (has_value) {
      each(value ? *value : value.emplace());
    }
  } else if constexpr (std::ranges::range<Value>) {
    size_t size = value.size();
    each(size);
    value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      stream(value.data(), size * sizeof value[0]);
    } else {
      std::ranges::for_each(value, each);
    }
  } else {
    std::apply(each, fields(value));
  }
}

template <typename Record>
std::string to_bytes(Record record) {
  std::string bytes;
  transfer(record, [&](const void* data, size_t size) {
    bytes.append(static_cast<const char*>(data), size);
  });
  return bytes;
}

/// `bytes` must be what to_bytes made of a Record, as a checksum shows.
template <typename Record>
Record from_bytes(std::string_view bytes) {
  Record record;
  transfer(record, [&](void* data, size_t size) {
    bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
  });
  return record;
}

}  // namespace pleat
