#include "report/event_writer.h"

#include <array>
#include <bit>
#include <chrono>

#include "base/disk_error.h"
#include "base/text.h"
#include "report/metrics_row.h"

// An event file is a series of TFRecords, each a protocol buffer of TensorBoard's event.proto.
namespace pleat::report {
namespace {

constexpr std::string_view kPrefix = "events.out.tfevents.";
constexpr std::string_view kSuffix = ".pleat";

// Field numbers
enum Event { kWallTime = 1, kStep = 2, kFileVersion = 3, kSummary = 5, kSessionLog = 7 };
enum Summary { kValue = 1 };
enum Value { kTag = 1, kSimpleValue = 2 };
enum SessionLog { kStatus = 1 };

constexpr int64_t kStatusStart = 1;

template <typename Number>
std::string bytes_of(Number number) {
  static_assert(std::endian::native == std::endian::little);
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  return {bytes.begin(), bytes.end()};
}

std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) {
    bytes += static_cast<char>(number | 0x80);
  }
  return bytes + static_cast<char>(number);
}

// A field starts with its number and, in the low three bits, the wire type of its value.
std::string field(int number, int64_t value) { return varint(number << 3) + varint(value); }
std::string field(int number, double value) { return varint(number << 3 | 1) + bytes_of(value); }
std::string field(int number, float value) { return varint(number << 3 | 5) + bytes_of(value); }
std::string field(int number, std::string_view value) {
  return (varint(number << 3 | 2) + varint(value.size())).append(value);
}

/// CRC-32C (Castagnoli), rotated and offset as TFRecord asks.
std::string checksum(std::string_view bytes) {
  static constexpr std::array kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) {
        table[byte] = (table[byte] >> 1) ^ (table[byte] % 2 * 0x82f63b78);
      }
    }
    return table;
  }();
  uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc = kTable[(crc ^ byte) & 0xff] ^ (crc >> 8);
  }
  return bytes_of(std::rotr(~crc, 15) + 0xa282ead8);
}

}  // namespace

double wall_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// An open TensorBoard never reads a file from its start again, so each writer takes a later name.
// There the START makes it forget what it has read. The earlier files stay, empty, because its
// Python loader stalls for good when the file that it is reading vanishes.
EventWriter::EventWriter(const Path& folder, std::string_view metrics_jsonl)
    : path_(folder / fmt::format("{}{:.6f}{}", kPrefix, wall_time(), kSuffix)) {
  std::filesystem::create_directories(folder);
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    if (file.filename().string().starts_with(kPrefix) && file.extension() == kSuffix) {
      std::filesystem::resize_file(file, 0);
    }
  }
  file_.open(path_, std::ios::binary);
  write_record(field(kFileVersion, "brain.Event:2"));
  write_record(field(kSessionLog, field(kStatus, kStatusStart)));
  replay(metrics_jsonl);
  flush();
}

void EventWriter::add(int64_t step, double wall_time, std::string_view name, double value) {
  if (step != step_) {
    end_step();
  }
  step_ = step;
  wall_time_ = wall_time;
  summary_ += field(kValue, field(kTag, name) + field(kSimpleValue, static_cast<float>(value)));
}

void EventWriter::flush() {
  end_step();
  if (!file_.flush()) {
    throw DiskError(path_, "write");
  }
}

void EventWriter::replay(std::string_view metrics_jsonl) {
  const std::vector<std::string_view> rows = split(metrics_jsonl, '\n');
  std::optional<MetricsRow> last;
  for (auto line = rows.rbegin(); line != rows.rend() && !last; ++line) {
    last = MetricsRow::parse(*line);
  }
  const double start = wall_time() - (last ? last->seconds : 0);
  for (const std::string_view line : rows) {
    if (const auto row = MetricsRow::parse(line)) {
      for (const auto& [name, value] : row->values) {
        add(row->step, start + row->seconds, name, value);
      }
    }
  }
}

void EventWriter::end_step() {
  if (!summary_.empty()) {
    write_record(field(kWallTime, wall_time_) + field(kStep, step_) + field(kSummary, summary_));
    summary_.clear();
  }
}

void EventWriter::write_record(std::string_view event) {
  const std::string size = bytes_of<uint64_t>(event.size());
  file_ << size << checksum(size) << event << checksum(event);
}

}  // namespace pleat::report
