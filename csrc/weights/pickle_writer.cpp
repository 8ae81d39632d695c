#include <fmt/ranges.h>

#include "weights/pickle.h"
#include "weights/pickle_opcodes.h"

namespace pleat::pickled {
namespace {

std::string op(Opcode opcode) { return {static_cast<char>(opcode)}; }

std::string little_endian(auto number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string marked(const std::vector<std::string>& items) {
  return op(kMark) + fmt::to_string(fmt::join(items, ""));
}

}  // namespace

std::string integer(int64_t value) {
  return op(kLong1) + little_endian(uint8_t{sizeof value}) + little_endian(value);
}

std::string boolean(bool value) { return op(value ? kNewTrue : kNewFalse); }

std::string text(std::string_view value) {
  return op(kBinUnicode) + little_endian(static_cast<uint32_t>(value.size())) + std::string(value);
}

std::string name(std::string_view module, std::string_view name) {
  return op(kGlobal) + fmt::format("{}\n{}\n", module, name);
}

std::string tuple(const std::vector<std::string>& items) { return marked(items) + op(kTuple); }

std::string call(const std::string& callee, const std::vector<std::string>& arguments) {
  return callee + tuple(arguments) + op(kReduce);
}

std::string persistent(const std::string& id) { return id + op(kBinPersId); }

std::string with_items(const std::string& dictionary, const std::vector<std::string>& items) {
  return dictionary + marked(items) + op(kSetItems);
}

std::string document(const std::string& root) {
  return op(kProto) + little_endian(uint8_t{2}) + root + op(kStop);
}

}  // namespace pleat::pickled
