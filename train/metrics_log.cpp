#include "train/metrics_log.h"

#include <cstring>
#include <fstream>

#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "report/metrics_row.h"

namespace pleat {

namespace fs = std::filesystem;

MetricsLog::MetricsLog(Path file)
    : path_(std::move(file)), file_(std::fopen(path_.c_str(), "a"), std::fclose) {
  if (!file_) {
    fail("{}: cannot write: {}", path_, std::strerror(errno));
  }
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another run is using this folder", path_.parent_path());
  }
}

void MetricsLog::rewind(int64_t step, std::string_view spare) {
  std::ifstream file(path_);
  std::string kept;
  int64_t last_step = 0;
  for (std::string line; last_step < step && std::getline(file, line) && !file.eof();) {
    const auto row = report::MetricsRow::parse(line);
    if (row && row->step > step) {
      break;
    }
    if (row) {
      last_step = row->step;
      last_start_ = kept.size();
    }
    kept += line + '\n';
  }
  fs::resize_file(path_, kept.size());
  events_ = std::make_unique<report::EventWriter>(path_.parent_path() / "tensorboard", kept);
  if (last_step == step && step > 0) {
    last_ = MetricsRow::parse(kept.substr(last_start_));
  } else if (!spare.empty()) {
    add(MetricsRow::parse(spare));
  }
}

void MetricsLog::add(const MetricsRow& row) {
  last_ = row;
  last_start_ = fs::file_size(path_);
  append_last();
  show(row);
}

void MetricsLog::amend(const MetricsRow& numbers) {
  last_.update(numbers);
  fs::resize_file(path_, last_start_);
  append_last();
  show(numbers);
}

void MetricsLog::append_last() {
  if (std::fputs((last_.dump() + '\n').c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    fail("{}: cannot write: {}", path_, std::strerror(errno));
  }
}

void MetricsLog::show(const MetricsRow& numbers) {
  const double now = report::wall_time();
  for (const auto& [name, value] : numbers.items()) {
    if (name != "step" && name != "seconds" && value.is_number()) {
      events_->add(last_["step"], now, name, value);
    }
  }
  events_->flush();
}

void MetricsLog::flush_to_disk() { fsync(fileno(file_.get())); }

}  // namespace pleat
