#include "report/event_writer.h"

#include <cstring>

#include <fmt/ranges.h>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using report::EventWriter;
using ::testing::HasSubstr;
using ::testing::Not;

/// The one file that is not empty.
std::string only_file(const Path& folder) {
  std::vector<Path> files{std::filesystem::directory_iterator(folder), {}};
  std::erase_if(files, [](const Path& file) { return std::filesystem::is_empty(file); });
  EXPECT_EQ(files.size(), 1);
  EXPECT_THAT(files.at(0).filename(), HasSubstr("tfevents"));
  return read_file(files.at(0));
}

/// The events of a file, without their frames and the two that open it.
std::vector<std::string> scalar_events(std::string_view bytes) {
  std::vector<std::string> events;
  for (uint64_t size = 0; !bytes.empty(); bytes.remove_prefix(size + 16)) {
    std::memcpy(&size, bytes.data(), sizeof size);
    events.emplace_back(bytes.substr(12, size));
  }
  return {events.begin() + 2, events.end()};
}

TEST(EventWriter, WritesTheBytesOfTensorBoardsOwnWriter) {
  const Scratch scratch;
  EventWriter writer(scratch / "events");
  writer.add(300, 1700000000.5, "loss", 0.25);
  writer.flush();
  const std::string bytes = only_file(scratch / "events");
  // From the RecordWriter and event_pb2 of TensorBoard 2.22.
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(std::vector<uint8_t>(bytes.begin(), bytes.end()), "")),
            "0f000000000000006d532b091a0d627261696e2e4576656e743a32fc985129"
            "0400000000000000424552043a0208010329c31b"
            "1b000000000000001a0d9e130900002040fc54d94110ac022a0d0a0b0a046c6f7373150000803e"
            "c5f6859b");
}

TEST(EventWriter, AResumedRunKeepsItsRowsAndLosesTheStepsAfterItsCheckpoint) {
  const Scratch scratch;
  EventWriter killed(scratch / "events");
  killed.add(3, 0, "lost", 1);
  killed.flush();

  EventWriter resumed(scratch / "events", R"({"step":1,"loss":2,"fape":null,"seconds":10}
{"step":2,"loss":1,"valid_plddt":50,"seconds":70}
{"step":3,"lo)");
  const std::string bytes = only_file(scratch / "events");
  EXPECT_THAT(bytes, Not(HasSubstr("lost")));
  const std::vector<std::string> events = scalar_events(bytes);
  ASSERT_EQ(events.size(), 2);
  EXPECT_THAT(events[0], HasSubstr("fape"));
  EXPECT_THAT(events[1], HasSubstr("valid_plddt"));
  std::array<double, 2> times{};
  for (size_t index = 0; index < 2; ++index) {
    std::memcpy(&times[index], &events[index][1], sizeof(double));
    EXPECT_EQ(events[index][10], index + 1);  // The step
  }
  EXPECT_NEAR(times[1] - times[0], 60, 1e-3);
}

TEST(EventWriter, LeavesOtherProgramsEventsAlone) {
  const Scratch scratch;
  const Path other = scratch.write("events/events.out.tfevents.1700000000.node7", "theirs");
  const EventWriter writer(scratch / "events");
  EXPECT_EQ(read_file(other), "theirs");
}

}  // namespace
}  // namespace pleat::testing
