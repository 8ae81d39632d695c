#include "train/metrics_log.h"

#include <fstream>

#include "report/metrics_row.h"

namespace pleat {

void MetricsLog::rewind(int64_t step, std::string_view spare) {
  std::ifstream file(log_.path());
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
  log_.truncate(kept.size());
  events_ = std::make_unique<report::EventWriter>(log_.path().parent_path() / "tensorboard", kept);
  if (last_step == step && step > 0) {
    last_ = MetricsRow::parse(kept.substr(last_start_));
  } else if (!spare.empty()) {
    add(MetricsRow::parse(spare));
  }
}

void MetricsLog::add(const MetricsRow& row) {
  last_ = row;
  last_start_ = std::filesystem::file_size(log_.path());
  log_.append(last_.dump());
  show(row);
}

void MetricsLog::amend(const MetricsRow& numbers) {
  last_.update(numbers);
  log_.truncate(last_start_);
  log_.append(last_.dump());
  show(numbers);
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

}  // namespace pleat
