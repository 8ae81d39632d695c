#include "base/log.h"
#include "data/dataset.h"
#include "tools/cli/commands.h"

namespace pleat::cli {
namespace {

struct Prepare {
  Path data;
  Path list;

  void declare(CLI::App& parser) {
    parser.add_option("data", data, "A folder with structures/ and msas/")->required();
    parser.add_option("--list", list, "Only the chains in this list of ids");
  }

  void run() const {
    const DataFolder folder(data);
    const Dataset chains = list.empty() ? folder.all() : folder.listed(typed_list(list));
    prepare(chains);
    note("{} chains are cached in {}", chains.size(), cache_folder());
  }
};

}  // namespace

void add_prepare(CLI::App& app) {
  add_command<Prepare>(app, "prepare", "Check a data folder and fill the cache ahead of time",
                       "pleat prepare DATA");
}

}  // namespace pleat::cli
