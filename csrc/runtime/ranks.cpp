#include "runtime/ranks.h"

#include <cstdlib>
#include <numeric>
#include <thread>

#include <omp.h>
#include <unistd.h>
#ifdef PLEAT_MPI
#include <mpi.h>
#endif

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace pleat {
namespace {

/// What the launcher says. Starting MPI takes time, so a process that is alone never does.
int launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) {
      return parse_number<int>(value).value_or(1);
    }
  }
  return 1;
}

}  // namespace

int Ranks::fair_threads() const {
  const auto cores = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return count_ == 1 ? 0 : std::clamp(cores / local_count_, 1, omp_get_num_procs());
}

void Ranks::require_same(std::string_view what, std::string_view line) const {
  const std::string all = concatenate(fmt::format("{}\n", line));
  const std::vector<std::string_view> each = lines(all);
  for (int rank = 1; rank < count_; ++rank) {
    if (each.at(rank) != each.front()) {
      fail("the ranks differ in {}: rank 0 has {}, and rank {} has {}", what, each.front(), rank,
           each.at(rank));
    }
  }
}

#ifdef PLEAT_MPI

Ranks::Ranks() {
  const int launched = launched_processes();
  if (launched == 1) {
    return;
  }
  int support = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &index_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
  if (count_ != launched || support < MPI_THREAD_SERIALIZED) {
    fail(
        "{} processes were launched, but MPI cannot join them; use the mpirun of the MPI that "
        "Pleat was built with, or srun --mpi=pmix",
        launched);
  }
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, index_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_index_);
  MPI_Comm_size(machine, &local_count_);
  MPI_Comm_free(&machine);
  mute_log(!leads());
}

Ranks::~Ranks() {
  if (count_ == 1) {
    return;
  }
  mute_log(false);
  if (std::uncaught_exceptions() == 0) {
    MPI_Finalize();
  } else {  // Not yet: the error has still to be reported.
    on_exit([](int status, void*) { MPI_Abort(MPI_COMM_WORLD, status); }, nullptr);
  }
}

void Ranks::sum(std::span<float> values) const {
  if (count_ > 1) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
  }
}

void Ranks::sum(std::span<double> values) const {
  if (count_ > 1) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }
}

std::string Ranks::concatenate(std::string_view text) const {
  if (count_ == 1) {
    return std::string(text);
  }
  const auto size = static_cast<int>(text.size());
  std::vector<int> sizes(count_);
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(count_ + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::string all(starts.back(), '\0');
  MPI_Allgatherv(text.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR,
                 MPI_COMM_WORLD);
  return all;
}

#else

Ranks::Ranks() {
  if (const int launched = launched_processes(); launched > 1) {
    fail("{} processes were launched, but this build of Pleat has no MPI", launched);
  }
}

Ranks::~Ranks() = default;
void Ranks::sum(std::span<float> /*values*/) const {}
void Ranks::sum(std::span<double> /*values*/) const {}
std::string Ranks::concatenate(std::string_view text) const { return std::string(text); }

#endif

}  // namespace pleat
