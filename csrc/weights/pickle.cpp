#include "weights/pickle.h"

#include <bit>
#include <map>

#include "base/error.h"
#include "weights/pickle_opcodes.h"

namespace pleat {
namespace {

using enum pickled::Opcode;
using pickled::Opcode;
using Kind = PickleValue::Kind;
using Items = std::vector<const PickleValue*>;

/// Python's stack machine. No instruction copies or descends into a value, so time and memory are
/// in step with the pickle's length.
class Machine {
 public:
  Machine(std::string_view bytes, const std::string& place, std::deque<PickleValue>& values)
      : bytes_(bytes), place_(place), values_(values) {}

  const PickleValue* run() {
    constexpr int kMostInstructions = 4'000'000;  // A checkpoint of the full model has a million.
    for (int count = 0; count < kMostInstructions; ++count) {
      const auto opcode = static_cast<Opcode>(read_unsigned(1));
      if (opcode == kStop) {
        return pop();
      }
      if (!make_scalar(opcode) && !make_container(opcode) && !make_object(opcode) &&
          !keep_books(opcode)) {
        refuse(fmt::format("the instruction {:#04x} is not supported", +opcode));
      }
    }
    fail("{}: more than the limit of {} instructions", place_, kMostInstructions);
  }

 private:
  // Each of these four returns whether the instruction is of its kind.
  bool make_scalar(Opcode opcode) {
    switch (opcode) {
      case kNone:
        return push({});
      case kNewFalse:
      case kNewTrue:
        return push_integer(opcode == kNewTrue ? 1 : 0);
      case kBinInt1:
        return push_integer(static_cast<int64_t>(read_unsigned(1)));
      case kBinInt2:
        return push_integer(static_cast<int64_t>(read_unsigned(2)));
      case kBinInt:
        return push_signed(4);
      case kLong1:
        return push_signed(read_unsigned(1));
      case kLong4:
        return push_signed(read_unsigned(4));
      case kBinFloat:  // The one number that is big-endian
        return push({.kind = Kind::kReal,
                     .real = std::bit_cast<double>(__builtin_bswap64(read_unsigned(8)))});
      case kShortBinUnicode:
      case kShortBinBytes:
        return push_text(read(read_unsigned(1)));
      case kBinUnicode:
      case kBinBytes:
        return push_text(read(read_unsigned(4)));
      case kByteArray8:
        return push_text(read(read_unsigned(8)));
      default:
        return false;
    }
  }

  bool make_container(Opcode opcode) {
    switch (opcode) {
      case kEmptyDict:
        return push({.kind = Kind::kDictionary});
      case kEmptyTuple:
      case kEmptyList:
      case kEmptySet:
        return push({.kind = Kind::kSequence});
      case kTuple1:
      case kTuple2:
      case kTuple3:
        return push({.kind = Kind::kSequence, .items = pop_many(opcode - kTuple1 + 1)});
      case kTuple:
      case kFrozenSet:
        return push({.kind = Kind::kSequence, .items = pop_to_mark()});
      case kAppend:
        return add_to_top(pop_many(1));
      case kSetItem:
        return add_to_top(pop_many(2));
      case kAppends:
      case kSetItems:
      case kAddItems:
        return add_to_top(pop_to_mark());
      default:
        return false;
    }
  }

  bool make_object(Opcode opcode) {
    switch (opcode) {
      case kGlobal:
        push_text(read_line());
        push_text(read_line());
        [[fallthrough]];
      case kStackGlobal:
        return push({.kind = Kind::kName, .items = pop_many(2)});
      case kNewObjEx:
        pop();  // Keyword arguments
        [[fallthrough]];
      case kNewObj:
      case kReduce: {
        const Items call = pop_many(2);
        return push({.kind = Kind::kCall, .callee = call[0], .arguments = call[1]});
      }
      case kBinPersId:
        return push({.kind = Kind::kPersistent, .arguments = pop()});
      case kBuild: {
        const PickleValue* state = pop();
        top()->state = state;
        return true;
      }
      default:
        return false;
    }
  }

  bool keep_books(Opcode opcode) {
    switch (opcode) {
      case kProto:
      case kFrame:
        read(opcode == kProto ? 1 : 8);
        return true;
      case kMark:
        marks_.push_back(stack_.size());
        return true;
      case kPop:
        pop();
        return true;
      case kPopMark:
        pop_to_mark();
        return true;
      case kMemoize:
        memo_.emplace(memo_.size(), top());
        return true;
      case kBinPut:
      case kLongBinPut:
        memo_.insert_or_assign(read_unsigned(opcode == kBinPut ? 1 : 4), top());
        return true;
      case kBinGet:
      case kLongBinGet: {
        const auto found = memo_.find(read_unsigned(opcode == kBinGet ? 1 : 4));
        if (found == memo_.end()) {
          refuse("a value is used that was never stored");
        }
        stack_.push_back(found->second);
        return true;
      }
      default:
        return false;
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail("{}: corrupt at byte {}: {}", place_, position_, cause);
  }

  std::string_view read(size_t count) {
    if (count > bytes_.size() - position_) {
      refuse("the pickle ends early");
    }
    return bytes_.substr(std::exchange(position_, position_ + count), count);
  }

  std::string_view read_line() {
    const std::string_view line = read(bytes_.substr(position_).find('\n'));
    read(1);
    return line;
  }

  uint64_t read_unsigned(size_t size) {
    uint64_t value = 0;
    read(size).copy(reinterpret_cast<char*>(&value), size);
    return value;
  }

  bool push(PickleValue value) {
    stack_.push_back(&values_.emplace_back(std::move(value)));
    return true;
  }
  bool push_text(std::string_view text) { return push({.kind = Kind::kText, .text = text}); }
  bool push_integer(int64_t value) { return push({.kind = Kind::kInteger, .integer = value}); }

  bool push_signed(size_t size) {
    const std::string_view bytes = read(size);
    if (size > sizeof(int64_t)) {
      return push({});
    }
    int64_t value = size > 0 && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
    bytes.copy(reinterpret_cast<char*>(&value), size);
    return push_integer(value);
  }

  /// A mark hides what lies under it.
  void require_values(size_t count) const {
    if (count > stack_.size() - (marks_.empty() ? 0 : marks_.back())) {
      refuse("an instruction lacks its operands");
    }
  }

  PickleValue* top() const {
    require_values(1);
    return stack_.back();
  }

  Items pop_many(size_t count) {
    require_values(count);
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  const PickleValue* pop() { return pop_many(1).front(); }

  Items pop_to_mark() {
    if (marks_.empty()) {
      refuse("an instruction lacks its mark");
    }
    Items items = pop_many(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  bool add_to_top(const Items& items) {
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }

  std::string_view bytes_;
  const std::string& place_;
  std::deque<PickleValue>& values_;
  size_t position_ = 0;
  std::vector<PickleValue*> stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, PickleValue*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view bytes, const std::string& place)
    : root_(Machine(bytes, place, values_).run()) {}

}  // namespace pleat
