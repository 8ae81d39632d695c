#include "tests/cli/program.h"

#include <fstream>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/text.h"
#include "weights/checkpoints.h"
#include "weights/safetensors.h"

namespace pleat::testing {

int Program::start(const Arguments& arguments) const {
  Arguments words = launcher;
  words.emplace_back(program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, (scratch / ".").c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  TORCH_CHECK(error == 0, "cannot start ", words[0]);
  return process;
}

Outcome Program::finish(int process) const {
  int status = 0;
  waitpid(process, &status, 0);
  const auto text = [&](const char* name) {
    return (std::ostringstream() << std::ifstream(scratch / name).rdbuf()).str();
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), text("stdout"),
          text("stderr")};
}

std::string Program::succeed(const Arguments& arguments) const {
  const Outcome outcome = pleat(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

void Program::expect_refusal(const Arguments& arguments,
                             const std::vector<std::string>& parts) const {
  const Outcome outcome = pleat(arguments);
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  for (const std::string& part : parts) {
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(part));
  }
}

Arguments Program::train(const std::string& run, const Arguments& overrides) {
  Arguments arguments{"train",
                      source_file("configs/demo.yaml"),
                      "--out",
                      run,
                      "train.steps=2",
                      "train.warmup_steps=0",
                      "data.crop_size=24",
                      "data.valid=none"};
  arguments.insert(arguments.end(), overrides.begin(), overrides.end());
  return arguments;
}

void Program::wait_for_checkpoint(const Path& run) const {
  for (int waits = 0; waits < 1200 && list_checkpoints(scratch / run).empty(); ++waits) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

NamedTensors Program::checkpoint(const Path& run, int64_t step) const {
  return read_safetensors(checkpoint_path(scratch / run, step)).tensors;
}

std::vector<nlohmann::json> Program::metrics(const Path& run) const {
  const std::string text = read_file(scratch / run / "metrics.jsonl");
  std::vector<nlohmann::json> rows;
  for (const std::string_view row : lines(trim(text))) {
    rows.push_back(nlohmann::json::parse(row));
  }
  return rows;
}

}  // namespace pleat::testing
