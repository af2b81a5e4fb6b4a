// TensorBoard's event files, as far as they hold scalars.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace poynting::data {

/// The names that EventWriter gives, as a pattern for fnmatch.
inline constexpr std::string_view event_files = "events.out.tfevents.*.poynting";

/// Begins a new file in a folder. A log is not worth a run, so a failed write is passed over.
class EventWriter {
 public:
  /// What earlier files have after `first_step` no longer counts.
  EventWriter(const std::filesystem::path& folder, std::int64_t first_step);
  EventWriter(const EventWriter&) = delete;
  EventWriter& operator=(const EventWriter&) = delete;
  ~EventWriter() { flush(); }

  /// The format keeps them as float32.
  void add(std::int64_t step, const std::vector<std::pair<std::string, double>>& scalars);
  void flush() noexcept;

 private:
  std::filesystem::path file_;
  std::string pending_;
};

struct Series {
  std::vector<double> steps, values;
};

/// The scalars in a folder's files, by tag. A file counts up to where it is cut off or damaged.
std::map<std::string, Series> read_events(const std::filesystem::path& folder);

}  // namespace poynting::data
