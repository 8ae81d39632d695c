#include "rna/parameter_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "rna/structure.h"

namespace pleat::rna {
namespace {

constexpr std::string_view kHeader = "## RNAfold parameter file v2.0";
constexpr std::array<std::string_view, 3> kSpecialSections{"Triloops", "Tetraloops", "Hexaloops"};
constexpr int kEnthalpy = -1;
constexpr double kUsualLongLoop = 107.856;  // 1.75 RT, for files that end Misc before it.

struct Section {
  std::string name;
  std::vector<int> entries;  ///< Where each number goes, or kEnthalpy
  size_t columns;            ///< ViennaRNA drops the rest of a line after each row that it reads.
};

/// Files leave out the 2×2 loops that have this index on any axis.
constexpr std::array kUnknown22{kOtherPair,   kOtherPair,   kUnknownBase,
                                kUnknownBase, kUnknownBase, kUnknownBase};

/// Gives each of those the energy of the least stable loop that it may stand for.
void complete_interior22(std::vector<double>& values) {
  for (size_t axis = 0; axis < kUnknown22.size(); ++axis) {
    for (int entry = kInterior22.begin; entry < kInterior22.end(); ++entry) {
      auto indices = kInterior22.indices(entry);
      if (indices[axis] != kUnknown22[axis]) {
        continue;
      }
      values[entry] = -kForbidden;
      for (indices[axis] = 0; indices[axis] < kInterior22.shape[axis]; ++indices[axis]) {
        values[entry] = std::max(values[entry], values[std::apply(kInterior22, indices)]);
      }
    }
  }
}

std::vector<Section> sections() {
  const auto whole = [](const auto& table) {
    std::vector<int> entries(table.end() - table.begin);
    std::iota(entries.begin(), entries.end(), table.begin);
    return entries;
  };
  std::vector<int> known22 = whole(kInterior22);
  std::erase_if(known22, [](int entry) {
    return !std::ranges::equal(kInterior22.indices(entry), kUnknown22, std::not_equal_to());
  });
  return {
      {"stack", whole(kStack), 7},
      {"mismatch_hairpin", whole(kHairpinMismatch), 25},
      {"mismatch_interior", whole(kInteriorMismatch), 25},
      {"mismatch_interior_1n", whole(kInterior1nMismatch), 25},
      {"mismatch_interior_23", whole(kInterior23Mismatch), 25},
      {"mismatch_multi", whole(kMultiMismatch), 25},
      {"mismatch_exterior", whole(kExteriorMismatch), 25},
      {"dangle5", whole(kDangle5), 5},
      {"dangle3", whole(kDangle3), 5},
      {"int11", whole(kInterior11), 25},
      {"int21", whole(kInterior21), 25},
      {"int22", known22, 4},
      {"hairpin", whole(kHairpinSize), 10},
      {"bulge", whole(kBulgeSize), 10},
      {"interior", whole(kInteriorSize), 10},
      {"NINIO", {kAsymmetry, kEnthalpy, kLargestAsymmetry}, 3},
      {"ML_params",
       {kMultiUnpaired, kEnthalpy, kMultiClosing, kEnthalpy, kMultiStem, kEnthalpy},
       6},
      {"Misc", {kDuplexInitiation, kEnthalpy, kTerminalAu, kEnthalpy, kLongLoop, kEnthalpy}, 6},
  };
}

class Reader {
 public:
  Reader(std::string_view text, std::string origin) : origin_(std::move(origin)) {
    const std::vector<std::string_view> all = lines(trim(text));
    if (all.empty() || words(all.front()) != words(kHeader)) {
      fail("{}:1: expected '{}'", origin_, kHeader);
    }
    int64_t number = 0;
    for (const std::string_view line : lines(text)) {
      split_line(line, ++number);
    }
    if (!blocks_.contains("END")) {
      fail("{}:{}: the file is cut short: there is no '# END'", origin_, all.size());
    }
  }

  Parameters read() && {
    parameters_.values[kLongLoop] = kUsualLongLoop;
    for (Section& section : sections()) {
      read_section(section);
      section.name += "_enthalpies";
      if (blocks_.contains(section.name)) {
        std::ranges::fill(section.entries, kEnthalpy);
        read_section(section);
      }
    }
    for (size_t kind = 0; kind < kSpecialSizes.size(); ++kind) {
      read_special_hairpins(std::string(kSpecialSections[kind]), kSpecialSizes[kind]);
    }
    take("END");
    for (const auto& [name, block] : blocks_) {
      fail("{}:{}: unknown section '{}'", origin_, block.line, name);
    }
    std::vector<double>& values = parameters_.values;
    complete_interior22(values);
    // ViennaRNA never lets stacking on a stem's end destabilise it.
    for (int entry = kMultiMismatch.begin; entry < kDangle3.end(); ++entry) {
      values[entry] = std::min(values[entry], 0.0);
    }
    return std::move(parameters_);
  }

 private:
  struct Word {
    std::string_view text;
    int64_t line;
  };
  struct Block {
    int64_t line;
    std::vector<Word> words;
  };

  void split_line(std::string_view line, int64_t number) {
    if (line.starts_with("##")) {
      return;
    }
    if (line.starts_with('#')) {
      std::string name(trim(line.substr(1)));
      if (const size_t at = name.find("internal"); at != std::string::npos) {
        name.replace(at, 8, "interior");  // Both spellings are in use.
      }
      const auto [block, is_new] = blocks_.try_emplace(name, Block{number});
      if (!is_new) {
        fail("{}:{}: section '{}' appears twice", origin_, number, name);
      }
      current_ = &block->second;
      return;
    }
    if (const size_t open = line.find("/*"); open != std::string_view::npos) {
      const size_t close = line.find("*/", open + 2);
      if (close == std::string_view::npos) {
        fail("{}:{}: the comment does not end on its line", origin_, number);
      }
      if (current_ == nullptr) {
        parameters_.credit.append(trim(line.substr(open + 2, close - open - 2))).append("\n");
      }
      add_words(line.substr(0, open), number);
      line.remove_prefix(close + 2);
    }
    add_words(line, number);
  }

  void add_words(std::string_view text, int64_t line) {
    for (const std::string_view word : words(text)) {
      if (current_ == nullptr) {
        fail("{}:{}: expected a section, such as '# stack'", origin_, line);
      }
      current_->words.push_back({word, line});
    }
  }

  Block take(const std::string& name) {
    auto node = blocks_.extract(name);
    if (node.empty()) {
      fail("{}: section '{}' is missing", origin_, name);
    }
    return std::move(node.mapped());
  }

  double number(const Word& word, bool whole = true) const {
    static const std::map<std::string_view, double> named{
        {"INF", kForbidden}, {"DEF", -50}, {"NST", 0}};
    if (const auto found = named.find(word.text); found != named.end()) {
      return found->second;
    }
    // ViennaRNA ships rna_turner2004.par with this misprint, and reads it up to the letter.
    if (word.text == "-1i40") {
      note("{}:{}: reading the misprint '-1i40' as -1, as ViennaRNA does; Turner 2004 has -140",
           origin_, word.line);
      return -1;
    }
    // No loop comes near -100 kcal/mol, in energy or in enthalpy.
    constexpr double kLowest = -1e4;
    const auto value = parse_number<double>(word.text);
    if (!value || !(*value >= kLowest && *value <= kForbidden) ||
        (whole && *value != std::trunc(*value))) {
      fail("{}:{}: '{}' is not an energy in whole hundredths of a kcal/mol", origin_, word.line,
           word.text);
    }
    return *value;
  }

  void read_section(const Section& section) {
    const Block block = take(section.name);
    const size_t count = block.words.size();
    for (size_t i = 0; i < std::min(count, section.entries.size()); ++i) {
      const int entry = section.entries[i];
      const double value = number(block.words[i], entry != kLongLoop && entry != kEnthalpy);
      if (entry != kEnthalpy) {
        parameters_.values[entry] = value;
      }
    }
    if (count != section.entries.size() && (section.name != "Misc" || count != 4)) {
      fail("{}:{}: section '{}' has {} numbers, not {}", origin_, block.line, section.name, count,
           section.entries.size());
    }
  }

  void read_special_hairpins(const std::string& name, size_t size) {
    const std::vector<Word> row = take(name).words;
    for (size_t i = 0; i < row.size(); i += 3) {
      if (i + 2 >= row.size() || row[i + 2].line != row[i].line || row[i].text.size() != size + 2 ||
          row[i].text.find_first_not_of("ACGU") != std::string_view::npos) {
        fail("{}:{}: expected {} bases, an energy and an enthalpy", origin_, row[i].line, size + 2);
      }
      number(row[i + 2]);
      parameters_.add_special_hairpin(row[i].text, number(row[i + 1]));
    }
  }

  std::string origin_;
  std::map<std::string, Block> blocks_;
  Block* current_ = nullptr;
  Parameters parameters_;
};

std::string format_value(const Parameters& parameters, int entry) {
  const double value = entry == kEnthalpy ? 0 : parameters.values[entry];
  if (entry == kLongLoop) {
    return fmt::to_string(value);
  }
  return value >= kForbidden ? "INF" : fmt::to_string(std::lround(value));
}

}  // namespace

Parameters parse_parameters(std::string_view text, const std::string& origin) {
  return Reader(text, origin).read();
}

Parameters load_parameters(const std::string& source) {
  static constexpr char kTurner1999[] =
#include "tables/turner1999.par.inc"
      ;
  static constexpr char kLearned[] =
#include "tables/learned.par.inc"
      ;
  if (source == "turner1999" || source == "learned") {
    return parse_parameters(source == "learned" ? kLearned : kTurner1999, source);
  }
  if (!std::filesystem::exists(source)) {
    fail("{}: no such file; the built-in parameters are turner1999 and learned", source);
  }
  return parse_parameters(read_text(source), source);
}

std::string format_parameters(const Parameters& parameters) {
  std::string text = fmt::format("{}\n\n", kHeader);
  for (const std::string_view line : lines(trim(parameters.credit))) {
    text += fmt::format("/* {} */\n", line);
  }
  for (const Section& section : sections()) {
    text += fmt::format("\n# {}\n", section.name);
    for (size_t i = 1; i <= section.entries.size(); ++i) {
      text += format_value(parameters, section.entries[i - 1]);
      text += i % section.columns == 0 || i == section.entries.size() ? '\n' : ' ';
    }
  }
  for (size_t kind = 0; kind < kSpecialSizes.size(); ++kind) {
    text += fmt::format("\n# {}\n", kSpecialSections[kind]);
    int entry = kSpecialHairpins;
    for (const std::string& letters : parameters.special_hairpins) {
      if (std::ssize(letters) == kSpecialSizes[kind] + 2) {
        text += fmt::format("{} {} 0\n", letters, format_value(parameters, entry));
      }
      ++entry;
    }
  }
  return text + "\n# END\n";
}

}  // namespace pleat::rna
