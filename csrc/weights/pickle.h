#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

/// Python's pickles (protocols 2 to 5), as data. Where Python would import a name or call it, this
/// only records that, so nothing in a pickle ever runs.
namespace pleat {

/// Values may be shared, and may contain themselves.
struct PickleValue {
  enum class Kind {
    kNone,  ///< Also an integer beyond 64 bits
    kInteger,
    kReal,
    kText,        ///< Also bytes
    kSequence,    ///< `items`: the elements of a tuple, a list or a set
    kDictionary,  ///< `items`: keys and values in turn
    kName,        ///< `items`: the module and the name of a class or a function
    kCall,        ///< Of `callee` with `arguments`. `items`: what was then added to the result
    kPersistent,  ///< Data outside the pickle, which `arguments` identify
  };

  Kind kind = Kind::kNone;
  int64_t integer = 0;
  double real = 0;
  std::string_view text;
  std::vector<const PickleValue*> items;
  const PickleValue* callee = nullptr;
  const PickleValue* arguments = nullptr;
  const PickleValue* state = nullptr;  ///< An object's attributes

  bool is_name(std::string_view module, std::string_view name) const {
    return kind == Kind::kName && items[0]->text == module && items[1]->text == name;
  }
  bool is_call(std::string_view module, std::string_view name) const {
    return kind == Kind::kCall && callee->is_name(module, name);
  }
};

class Pickle {
 public:
  /// `bytes` must outlive this. A malformed pickle is an InputError that starts with `place`.
  Pickle(std::string_view bytes, const std::string& place);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }

 private:
  std::deque<PickleValue> values_;
  const PickleValue* root_;
};

/// Spells a pickle of protocol 2 from pieces, each of which leaves one value on Python's stack.
namespace pickled {

std::string integer(int64_t value);
std::string boolean(bool value);
std::string text(std::string_view value);
std::string name(std::string_view module, std::string_view name);
std::string tuple(const std::vector<std::string>& items);
std::string call(const std::string& callee, const std::vector<std::string>& arguments);
std::string persistent(const std::string& id);
/// `dictionary` with more keys and values, given in turn.
std::string with_items(const std::string& dictionary, const std::vector<std::string>& items);
/// A whole pickle.
std::string document(const std::string& root);

}  // namespace pickled
}  // namespace pleat
