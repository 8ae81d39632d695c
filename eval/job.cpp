#include "eval/job.h"

#include <mutex>
#include <ranges>

#include <c10/util/Exception.h>

#include "base/log.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"

namespace pleat {
namespace {

/// Raise this when the same input gets other scores, so that no journal mixes old and new ones.
constexpr uint64_t kScoringVersion = 1;

/// What `work` returns or, if it throws, a result with the first line of the reason.
TargetResult attempt(const std::function<TargetResult()>& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return {.error = "out of memory"};
  } catch (const c10::Error& error) {
    return {.error = std::string(lines(error.what_without_backtrace()).front())};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

/// Leaving a hard ligand out lowers the mean RMSD, so that is never left unsaid.
void note_missing_ligands(std::span<const TargetResult> targets) {
  const auto has_rmsd = [](const TargetResult& each) {
    return each.scores.contains("ligand_rmsd");
  };
  const auto incomplete = std::ranges::count_if(targets, [](const TargetResult& each) {
    return each.score("ligand_coverage").value_or(1) < 1;
  });
  if (incomplete > 0 && std::ranges::any_of(targets, has_rmsd)) {
    note("ligand_rmsd leaves out what {} of the {} predictions lack; see ligand_coverage",
         incomplete, targets.size());
  }
}

}  // namespace

Results run_job(const EvaluationJob& job, const Path& folder) {
  const std::vector names(std::from_range, std::views::transform(job.targets, &JobTarget::name));
  Journal journal(folder, job.title, job.provenance, names);

  Results results{job.title, job.provenance, std::vector<TargetResult>(names.size())};
  Progress progress("evaluating");
  std::mutex counting;
  size_t kept = 0;
  size_t assessed = 0;
  parallel_for(names.size(), job.threads, [&](size_t index) {
    const JobTarget& target = job.targets[index];
    bool is_kept = false;
    TargetResult& result = results.targets[index] = attempt([&] {
      const uint64_t digest = target.digest() + kScoringVersion;
      std::optional<TargetResult> earlier = journal.find(target.name, digest);
      is_kept = earlier.has_value();
      TargetResult current = earlier ? std::move(*earlier) : target.assess();
      current.input_digest = digest;
      return current;
    });
    result.name = target.name;
    if (!is_kept) {
      journal.add(result);
    }

    const std::scoped_lock lock(counting);
    if (result.failed()) {
      note("{} failed: {}", result.name, result.error);
    }
    if (is_kept) {
      ++kept;
    } else {
      progress.update(static_cast<double>(++assessed) / static_cast<double>(names.size() - kept),
                      target.name);
    }
  });
  journal.finish(names);
  if (kept > 0) {
    note("{} of the {} scores were kept from an earlier job", kept, names.size());
  }
  note_missing_ligands(results.targets);
  return results;
}

}  // namespace pleat
