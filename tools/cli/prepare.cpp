#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/log.h"
#include "data/cache.h"
#include "data/survey.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

struct Prepare {
  Path data;
  Path list;
  int threads = 0;
  bool multimer = false;
  bool all_atom = false;
  bool no_hits = false;
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser.add_option("data", data, "A folder with structures/ and msas/, or OpenProteinSet")
        ->required();
    parser.add_option("--list", list, "Only the chains in this list of ids");
    parser.add_flag("--multimer", multimer, "Read whole entries, as a multimer model does");
    parser.add_flag("--all-atom", all_atom, "Also their nucleic acids and ligands");
    parser.add_flag("--no-hits", no_hits,
                    "Leave template hits unread, as a model without templates does");
    parser.add_option("--threads", threads, "By default one for each core")
        ->check(CLI::Range(1, 1024));
    parser.add_flag("--json", as_json, "Print the counts and the skipped chains as JSON");
  }

  void run() const {
    if (threads > 0) {
      at::set_num_threads(threads);
    }
    const Layout layout(data, unit_for(multimer, all_atom), {.read_hits = !no_hits});
    const std::string_view units = plural(layout.unit());
    int64_t chains = 0;
    int64_t unaligned = 0;
    Json skipped = Json::array();
    TemplateTally templates;
    const auto visit = [&](const Finding& finding) {
      const ChainFiles& files = finding.files;
      if (files.fault.empty()) {
        ++chains;
        templates.add(finding.templates);
        unaligned += files.is_unaligned() ? 1 : 0;
      } else {
        note("skipped {}: {}", files.id, files.fault);
        skipped.push_back({{"id", files.id}, {"reason", files.fault}});
      }
    };
    survey(layout, list.empty() ? layout.all() : layout.listed(typed_list(list)),
           {.retry_faults = true}, visit);
    std::ranges::for_each(templates.describe(), log_line);
    if (as_json) {
      print_result({{std::string(units), chains}, {"unaligned", unaligned}, {"skipped", skipped}},
                   as_json);
    }
    if (chains == 0) {
      fail("{}: no {} can be read", data, layout.unit() == Unit::kChain ? "chain" : "entry");
    }
    note("{} {} are cached in {}, {} of them with no alignment; {} skipped", chains, units,
         chain_cache(), unaligned, skipped.size());
  }
};

}  // namespace

void add_prepare(CLI::App& app) {
  add_command<Prepare>(app, "prepare", "Fill the cache of a data folder, and list its bad files",
                       "pleat prepare DATA");
}

}  // namespace pleat::cli
