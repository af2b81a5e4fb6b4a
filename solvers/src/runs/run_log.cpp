#include "runs/run_log.h"

#include <fmt/format.h>

#include <utility>

namespace poynting::solvers {

std::string rank_tag(std::size_t rank, std::string_view kind) {
  return fmt::format("ranks/{}/{}_seconds", rank, kind);
}

RunLog::RunLog(const RunFolder& folder, std::vector<std::string> tags, std::int64_t first_step)
    : writer_(folder.path(), first_step),
      tags_(std::move(tags)),
      sums_(tags_.size()),
      step_(first_step),
      written_step_(first_step) {
  if (first_step == 0) folder.remove_events();
}

void RunLog::add(std::int64_t step, std::span<const double> values) {
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += values[i];
  ++count_;
  step_ = step;
  if (step > written_step_ + written_step_ / 50 || since_written_.seconds() > 30) write_means();
  if (since_flushed_.seconds() < 2) return;
  writer_.flush();
  since_flushed_ = {};
}

void RunLog::write_means() {
  if (count_ == 0) return;
  std::vector<std::pair<std::string, double>> means;
  for (std::size_t i = 0; i < tags_.size(); ++i)
    means.emplace_back(tags_[i], std::exchange(sums_[i], 0) / static_cast<double>(count_));
  writer_.add(step_, means);
  count_ = 0;
  written_step_ = step_;
  since_written_ = {};
}

void RunLog::add_ranks(const std::vector<RankTime>& ranks) {
  std::vector<std::pair<std::string, double>> times;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    times.emplace_back(rank_tag(i, "compute"), ranks[i].compute_seconds);
    times.emplace_back(rank_tag(i, "waiting"), ranks[i].waiting_seconds);
  }
  write_means();
  if (!times.empty()) writer_.add(step_, times);
  writer_.flush();
}

void RunLog::finish(const Summary& summary) {
  write_means();
  for (const auto& [field, error] : summary.errors) writer_.add(step_, {{"error/" + field, error}});
  writer_.flush();
}

}  // namespace poynting::solvers
