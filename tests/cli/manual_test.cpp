// Holds the README and docs/ to the program. Their commands name files that do not exist, so they
// are not run: options are looked up in --help, and settings are given to the program to check.

#include <regex>
#include <set>

#include "base/presets.h"
#include "base/text.h"
#include "tests/cli/program.h"
#include "train/config.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

/// The first group of each match.
std::vector<std::string> find_all(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// Such as N or DATA.
bool is_placeholder(std::string_view word) {
  return word.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 0;
}

struct Page {
  explicit Page(const Path& path) : file(path), text(read_file(path)) {
    std::string* block = nullptr;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("```")) {
        block = block != nullptr ? nullptr : &blocks.emplace(line.substr(3), "")->second;
      } else if (line.ends_with('\\') && block != nullptr) {
        *block += line.substr(0, line.size() - 1);
      } else {
        (block != nullptr ? *block : prose).append(line).append("\n");
      }
    }
    code = find_all(prose, "`([^`]+)`");
  }

  Path file;
  std::string text;
  std::multimap<std::string, std::string> blocks;  ///< By language
  std::string prose;                               ///< All but the blocks
  std::vector<std::string> code;                   ///< The spans in the prose
};

std::vector<Page> read_manual() {
  std::vector<Page> pages{Page(source_file("README.md"))};
  for (const char* folder : {"docs", "examples"}) {
    for (const Path& file : fs::recursive_directory_iterator(source_file(folder))) {
      if (file.extension() == ".md") {
        pages.emplace_back(file);
      }
    }
  }
  return pages;
}

/// A call of the program, as a page or a help text gives it.
struct Call {
  std::string origin;
  std::string command;  ///< Such as "pleat rna fold"
  Arguments arguments;
  bool is_whole;  ///< Prose may mention a part of one.
};

class Manual : public Program {
 protected:
  void read_help(const std::string& command) {
    const std::vector<std::string_view> name = words(command);
    Arguments arguments(name.begin() + 1, name.end());
    arguments.emplace_back("--help");
    const std::string& text = help[command] = succeed(arguments);
    if (const size_t list = text.find("SUBCOMMANDS:"); list != std::string::npos) {
      for (const std::string& each : find_all(text.substr(list), R"(\n  (\w+))")) {
        read_help(fmt::format("{} {}", command, each));
      }
    }
  }

  void add_call(const std::string& origin, const std::string& line, bool is_whole) {
    static const std::regex kCall(R"(^(?:\w+=\S+ |mpirun -n \d+ )*(?:\S*bin/)?pleat\s([^#]*))");
    static const std::regex kDecoration(R"([\[\]'"])");
    std::smatch match;
    if (!std::regex_search(line, match, kCall)) {
      return;
    }
    Call call{origin + ": " + line, "pleat", {}, is_whole};
    const std::string plain = std::regex_replace(match[1].str(), kDecoration, "");
    for (const std::string_view word : words(plain)) {
      const std::string longer = fmt::format("{} {}", call.command, word);
      if (call.arguments.empty() && help.contains(longer)) {
        call.command = longer;
      } else {
        call.arguments.emplace_back(word);
      }
    }
    calls.push_back(call);
  }

  void find_calls(const Page& page) {
    for (const auto& [language, block] : page.blocks) {
      for (const std::string_view line : lines(language == "sh" ? std::string_view(block) : "")) {
        add_call(page.file, std::string(line), /*is_whole=*/true);
      }
    }
    for (const std::string& span : page.code) {
      add_call(page.file, span, /*is_whole=*/false);
    }
  }

  /// `name` is an option's or a positional argument's, for which the help may list the choices.
  void expect_a_choice(const Call& call, const std::string& name, const std::string& value) const {
    for (const std::string& choices : find_all(help.at(call.command), name + R"( \w+:\{(\S+)\})")) {
      for (const std::string_view each : split(value, '|')) {
        EXPECT_TRUE(is_placeholder(each) || std::ranges::contains(split(choices, ','), each))
            << each << " is none of " << choices;
      }
    }
  }

  void expect_its_help_to_allow(const Call& call) const {
    SCOPED_TRACE(call.origin);
    const std::string& text = help.at(call.command);
    const Arguments& given = call.arguments;
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i].starts_with("--")) {
        const std::string option = given[i].substr(0, given[i].find('='));
        EXPECT_THAT(text, HasSubstr("  " + option + " ")) << "no such option";
        expect_a_choice(call, option, i + 1 < given.size() ? given[i + 1] : "N");
      } else if (i == 0) {
        EXPECT_THAT(text, ::testing::Not(HasSubstr("SUBCOMMANDS:"))) << "no such command";
        expect_a_choice(call, R"(POSITIONALS:\s+\w+)", given[0]);
      }
    }
    for (const std::string& option : find_all(text, R"(  (--[\w-]+) [A-Z. ]*REQUIRED)")) {
      EXPECT_TRUE(!call.is_whole || std::ranges::contains(given, option)) << "lacks " << option;
    }
    if (call.command.ends_with(" train") && call.is_whole && !given.empty()) {
      EXPECT_TRUE(is_placeholder(given[0]) || presets().contains(given[0])) << "no such preset";
    }
  }

  /// Settings are applied in order, so a run that gets as far as a false last one took the rest.
  void expect_to_take(const std::string& command, const std::set<std::string>& settings) const {
    const std::string weights = source_file("tests/weights/format_1");
    const std::map<std::string, Arguments> starts{
        {"pleat train", {"train", "small", "--out", "out"}},
        {"pleat eval", {"eval", "--weights", weights, "--data", demo_data, "--out", "out"}},
        {"pleat predict", {"predict", "query.a3m", "--weights", weights, "--out", "out"}},
        {"pleat export", {"export", weights, "--out", "out.safetensors"}},
        {"pleat doctor", {"doctor"}},
        {"pleat rna train", {"rna", "train", "rna_both", "--out", "out"}}};
    ASSERT_TRUE(starts.contains(command)) << command << " takes no " << *settings.begin();
    Arguments arguments = starts.at(command);
    arguments.insert(arguments.end(), settings.begin(), settings.end());
    arguments.emplace_back("the_end=1");
    expect_refusal(arguments, {"'the_end'"});
  }

  const std::vector<Page> pages = read_manual();
  std::map<std::string, std::string> help;  ///< By command
  std::vector<Call> calls;
};

// One test, as it takes some seconds to collect the help.
TEST_F(Manual, AgreesWithTheProgramOnCommandsOptionsAndSettings) {
  read_help("pleat");
  for (const auto& [command, text] : help) {
    if (command == "pleat") {
      continue;
    }
    EXPECT_THAT(text, HasSubstr("Example: " + command));
    for (const std::string& example : find_all(text, "Example: (.*)")) {
      add_call("the help", example, /*is_whole=*/true);
    }
    for (const std::string& option : find_all(text, R"(\n {10}(--[\w-]+))")) {
      EXPECT_TRUE(std::ranges::any_of(pages,
                                      [&, &name = command](const Page& page) {
                                        return page.text.contains(name) &&
                                               page.text.contains(option);
                                      }))
          << "no page on " << command << " has " << option;
    }
  }

  std::map<std::string, std::set<std::string>> settings;
  const std::regex setting(R"([a-z][\w.]*=\S+)");
  const std::regex setting_of_a_run(R"((data|model|train|loss|predict)\.[\w.]+=\S+)");
  for (const Page& page : pages) {
    find_calls(page);
    for (const std::string& span : page.code) {
      if (std::regex_match(span, setting_of_a_run)) {
        settings[page.file.stem() == "rna" ? "pleat rna train" : "pleat train"].insert(span);
      }
    }
  }
  EXPECT_GT(calls.size(), 100);
  for (const Call& call : calls) {
    expect_its_help_to_allow(call);
    for (const std::string& word : call.arguments) {
      if (std::regex_match(word, setting)) {
        settings[call.command].insert(word);
      }
    }
  }
  for (const auto& [command, each] : settings) {
    expect_to_take(command, each);
  }
}

TEST_F(Manual, HasOnlyConfigsThatARunTakes) {
  for (const Page& page : pages) {
    for (const auto& [language, block] : page.blocks) {
      if (language == "yaml") {
        RunConfig config;
        EXPECT_NO_THROW(Settings(config).parse(block, page.file));
      }
    }
  }
}

TEST_F(Manual, LinksLeadToFilesAndHeadings) {
  const std::regex punctuation(R"([^\w -])");
  for (const Page& page : pages) {
    for (const std::string& link : find_all(page.prose, R"(\]\(([^):]+)\))")) {
      const std::vector<std::string_view> parts = split(link, '#');
      const Path file = parts[0].empty() ? page.file : page.file.parent_path() / parts[0];
      ASSERT_TRUE(fs::exists(file)) << page.file << " links to " << link;
      if (parts.size() > 1) {
        std::vector<std::string> anchors = find_all(Page(file).prose, "# (.*)");
        for (std::string& anchor : anchors) {
          anchor = std::regex_replace(lower_case(anchor), punctuation, "");
          std::ranges::replace(anchor, ' ', '-');
        }
        EXPECT_THAT(anchors, ::testing::Contains(parts[1])) << page.file << " links to " << link;
      }
    }
  }
}

}  // namespace
}  // namespace pleat::testing
