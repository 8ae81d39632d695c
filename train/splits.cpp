#include "train/splits.h"

#include <bit>
#include <set>

#include "base/date.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "data/filter.h"
#include "data/weighting.h"

namespace pleat {
namespace {

constexpr size_t kFaultsShown = 3;

/// What became of the chains of one set.
struct Tally {
  int64_t seen = 0;
  int64_t skipped = 0;
  std::vector<std::string> faults;               ///< The first few
  std::map<std::string_view, int64_t> left_out;  ///< By objection
  TemplateTally templates;

  /// Returns whether the chain is kept.
  bool count(const Finding& finding) {
    ++seen;
    templates.add(finding.templates);
    if (!finding.files.fault.empty()) {
      ++skipped;
      if (faults.size() < kFaultsShown) {
        faults.push_back(finding.files.fault);
      }
    } else if (!finding.objection.empty()) {
      ++left_out[finding.objection];
    }
    return finding.files.fault.empty() && finding.objection.empty();
  }

  std::string describe_left_out() const {
    std::string text;
    for (const auto& [objection, count] : left_out) {
      text += fmt::format("{}{} by {}", text.empty() ? "" : ", ", count, objection);
    }
    return text;
  }
};

/// Marks the structure files that a list leads to.
void mark_files(const Layout& layout, const IdList& list, std::vector<bool>& marks) {
  const SurveyOptions structures_alone{[](const Finding&) { return "not needed"; }};
  survey(layout, list, structures_alone, [&](const Finding& finding) {
    if (finding.structure) {
      marks[*finding.structure] = true;
    }
  });
}

std::vector<IdList> read_lists(const Layout& layout, std::string_view names) {
  std::vector<IdList> lists;
  for (const std::string_view name : split(names, ',')) {
    lists.push_back(layout.listed(trim(name)));
  }
  return lists;
}

class SplitsBuilder {
 public:
  SplitsBuilder(const DataConfig& config, Unit unit, TemplateRules rules)
      : config_(config),
        rules_(std::move(rules)),
        main_(std::make_shared<const Layout>(config.root, unit, rules_)),
        is_validated_(main_->structures().size()),
        splits_{.unit = unit} {}

  Splits build(bool needs_components) && {
    if (config_.valid.empty() ? main_->has("valid.txt") : config_.valid != "none") {
      add_validation(config_.valid.empty() ? "valid.txt" : config_.valid);
    }
    add_set("data", config_);
    for (const auto& [name, set] : config_.sets) {
      add_set("data.sets." + name, set);
    }
    if (sets_.empty()) {
      fail("data.weight is 0 and no other set has a weight, so there is nothing to train on");
    }
    splits_.train = TrainingData(std::move(sets_));
    splits_.fingerprint = fingerprint_.value();
    if (needs_components) {
      splits_.components = {config_.components, components_};
    }
    remark(
        "{1} training {0}, {2} of them with no alignment (sequence alone); {3} validation {0}, "
        "{4} with none",
        units(), splits_.train.size(), unaligned_, splits_.valid.size(),
        count_unaligned(splits_.valid));
    if (leaks_ > 0) {
      remark(
          "{} training {} have the file or the sequence of a validation chain, whose scores "
          "may show fit alone",
          leaks_, units());
    }
    return std::move(splits_);
  }

 private:
  std::string_view units() const { return plural(main_->unit()); }

  template <typename... Args>
  void remark(fmt::format_string<Args...> format, Args&&... args) {
    splits_.remarks.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  void note_components(const Finding& finding) {
    for (const std::string& code : finding.summary.components) {
      components_.try_emplace(code, finding.files.structure);
    }
  }

  void add_validation(std::string_view lists) {
    Tally tally;
    for (const IdList& list : read_lists(*main_, lists)) {
      survey(*main_, list, {}, [&](const Finding& finding) {
        if (finding.structure) {
          is_validated_[*finding.structure] = true;
        }
        if (tally.count(finding)) {
          splits_.valid.push_back(finding.files);
          for (const ChainSummary& chain : finding.chains()) {
            validated_sequences_.insert(chain.sequence);
          }
          note_components(finding);
        }
      });
    }
    account_for("data.valid", tally, std::ssize(splits_.valid));
  }

  /// Visits the chains of a set that pass its filters.
  Tally select(const std::string& section, const SetConfig& config, const Layout& layout,
               const std::function<void(const Finding&)>& keep) const {
    const bool has_lists = !config.train.empty() || layout.has("train.txt");
    std::vector<bool> is_held_out(layout.structures().size());
    if (!has_lists && &layout == main_.get()) {
      is_held_out = is_validated_;
    }
    if (!has_lists && layout.has("valid.txt")) {  // Even if this run does not use it: `eval` will.
      mark_files(layout, layout.listed("valid.txt"), is_held_out);
    }
    const Filter filter(config, section);
    const SurveyOptions options{[&](const Finding& finding) {
      return is_held_out[finding.structure.value()] ? "validation" : filter.objection(finding);
    }};
    Tally tally;
    for (const IdList& list :
         has_lists ? read_lists(layout, config.train.empty() ? "train.txt" : config.train)
                   : std::vector{layout.all()}) {
      survey(layout, list, options, [&](const Finding& finding) {
        if (tally.count(finding)) {
          keep(finding);
        }
      });
    }
    return tally;
  }

  void add_set(const std::string& section, const SetConfig& config) {
    if (config.weight == 0) {
      return;
    }
    const bool is_main = config.root.empty() || config.root == config_.root;
    const auto layout =
        is_main ? main_ : std::make_shared<const Layout>(config.root, main_->unit(), rules_);
    Weighting weighting(config.clusters, config.weight_by_length);
    ChainList chains(layout);
    const Tally tally = select(section, config, *layout, [&](const Finding& finding) {
      chains.add(finding);
      weighting.add(finding, *layout);
      note_training_chain(finding, config, is_main);
    });
    account_for(section, tally, std::ssize(chains));
    if (weighting.has_none_clustered()) {
      fail("{}: names none of the chains of {}, such as {}", config.clusters, layout->root(),
           chains[0].id);
    }
    if (weighting.unclustered() > 0) {
      remark("{}: {} chains are not in {}, and are clustered by identical sequence", section,
             weighting.unclustered(), config.clusters);
    }
    if (!config_.sets.empty()) {
      remark("{}: {} {}, at a weight of {}", section, chains.size(), units(), config.weight);
    }
    std::vector<double> weights = weighting.weights();
    for (const double weight : weights) {
      fingerprint_ = fingerprint_.at(std::bit_cast<uint64_t>(weight));
    }
    fingerprint_ = fingerprint_.at(std::bit_cast<uint64_t>(config.weight));
    sets_.push_back(
        {std::move(chains), Lottery(std::move(weights)), config.weight, config.min_confidence});
  }

  void note_training_chain(const Finding& finding, const SetConfig& config, bool is_main) {
    const bool is_aligned = !finding.files.is_unaligned();
    note_components(finding);
    fingerprint_ = fingerprint_.at(finding.files.id).at(finding.summary.sequence).at(is_aligned);
    unaligned_ += is_aligned ? 0 : 1;
    if (config.min_confidence == 0) {
      ++splits_.resolutions[finding.summary.resolution];
    }
    const auto is_validated = [&](const ChainSummary& chain) {
      return validated_sequences_.contains(chain.sequence);
    };
    if ((is_main && is_validated_[finding.structure.value()]) ||
        std::ranges::any_of(finding.chains(), is_validated)) {
      ++leaks_;
    }
  }

  /// Remarks on the chains that were not kept, and fails if they are too many.
  void account_for(std::string_view section, const Tally& tally, int64_t kept) {
    constexpr std::array kFlags{"", "--multimer ", "--all-atom "};  // By unit
    const std::string lister = fmt::format("pleat prepare DATA {}[--list FILE]",
                                           kFlags.at(static_cast<size_t>(main_->unit())));
    const double share = static_cast<double>(tally.skipped) / static_cast<double>(tally.seen);
    if (share > config_.max_skipped || (kept == 0 && tally.left_out.empty())) {
      fail("{} ({}: {} of {} {} cannot be read, and {}; `{}` lists them)", tally.faults.at(0),
           section, tally.skipped, tally.seen, units(),
           kept == 0 ? "none is left" : fmt::format("data.max_skipped is {}", config_.max_skipped),
           lister);
    }
    if (kept == 0) {
      fail("{}: no chain is left to train on; left out: {}", section, tally.describe_left_out());
    }
    if (tally.skipped > 0) {
      remark("{}: skipped {} of {} {} that cannot be read; `{}` lists them all", section,
             tally.skipped, tally.seen, units(), lister);
    }
    for (const std::string& fault : tally.faults) {
      remark("  {}", fault);
    }
    if (!tally.left_out.empty()) {
      remark("{}: {} left out: {}", section, units(), tally.describe_left_out());
    }
    for (const std::string& line : tally.templates.describe()) {
      remark("{}: {}", section, line);
    }
  }

  const DataConfig& config_;
  TemplateRules rules_;
  std::shared_ptr<const Layout> main_;
  std::vector<bool> is_validated_;  ///< For each structure file of `main_`
  std::set<uint64_t> validated_sequences_;
  Splits splits_;
  std::vector<TrainingSet> sets_;
  bio::Components::Wanted components_;
  Seed fingerprint_;
  int64_t unaligned_ = 0;
  int64_t leaks_ = 0;
};

}  // namespace

void require_data_folder(const RunConfig& config) {
  if (config.data.root.empty()) {
    fail("no data: add data.root=FOLDER, a folder with structures/ and msas/");
  }
  if (!std::filesystem::is_directory(config.data.root)) {
    fail("{}: no such folder; data.root needs one with structures/ and msas/", config.data.root);
  }
}

Splits prepared_splits(const RunConfig& config) {
  const ModelConfig& model = config.card.model;
  check_date("data.max_template_date", config.data.max_template_date);
  const TemplateRules rules{.filter = config.data.filter_templates,
                            .latest_date = config.data.max_template_date,
                            .read_hits = model.templates.enabled};
  return SplitsBuilder(config.data, unit_for(model.multimer, model.diffuses()), rules)
      .build(model.atom_encoder.enabled);
}

void describe(const Splits& splits, const LossConfig& loss) {
  std::ranges::for_each(splits.remarks, log_line);
  int64_t untrusted = 0;
  for (const auto& [resolution, count] : splits.resolutions) {
    untrusted += loss.trusts(resolution) ? 0 : count;
  }
  if (untrusted > 0) {
    note(
        "{} training {} do not train pLDDT or PAE: their resolution is not from {} to {} Å "
        "(loss.min_resolution=0 admits files that state none)",
        untrusted, plural(splits.unit), loss.min_resolution, loss.max_resolution);
  }
}

}  // namespace pleat
