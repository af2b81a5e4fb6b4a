// Gathers runs into the JSON that page.js draws, and puts that into the page.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/text.h>
#include <poynting/solvers/report.h>

#include <numeric>

#include "page/details.h"
#include "runs/team.h"
#include "sweep/table.h"

namespace poynting {
namespace solvers {

/// page.html with its style and its script, as the build embeds it.
extern const char* const page_text;

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Every run is in the table. Only the best have curves, and fewer still their fields.
constexpr std::size_t most_with_curves = 300, most_with_details = 8;

struct Entry {
  fs::path folder;
  Cell name;
  std::map<std::string, Cell> values;
  StoredSummary summary;
};

class Page {
 public:
  explicit Page(const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) {
      if (fs::exists(folder / sweeps::plan_file)) {
        add_sweep(folder, folders.size() > 1);
      } else if (was_written_by_a_run(folder / config_file)) {
        entries_.push_back({folder, folder.string(), {}, read_summary(folder)});
      } else {
        throw InputError(fmt::format(
            "{}: {}", folder.string(),
            fs::is_directory(folder) ? "holds neither a run nor a sweep; name the --output of one"
                                     : "is not a folder"));
      }
      names_.push_back(fs::canonical(folder).filename());
    }
  }

  Json data() {
    Json runs(entries_.size(), nullptr);
    const std::vector<std::size_t> order = best_first();
    const bool is_one = entries_.size() == 1;
    for (std::size_t place = 0; place < std::min(order.size(), most_with_curves); ++place) {
      Entry& entry = entries_[order[place]];
      Json& run = runs[order[place]] = outline_of(entry.folder, order.size() > 30 ? 120 : 1000);
      if (place < most_with_details) add_details(run, entry.folder, is_one ? 12'000 : 3'000);
      if (entry.summary.figures.empty() && entry.summary.notes.empty())
        add_progress(entry.summary, run["curves"]);
    }
    if (keys_.empty()) take_keys_from_configs(runs);
    ResultTable table(keys_);
    for (Entry& entry : entries_) {
      if (entry.summary.status.empty()) entry.summary.status = "unfinished";
      table.add(entry.name, entry.values, entry.summary);
    }
    Json rows = Json::array();
    for (const std::vector<Cell>& row : table.rows()) {
      Json& cells = rows.emplace_back();
      for (const Cell& cell : row) {
        const auto* const text = std::get_if<std::string>(&cell);
        const auto* const number = std::get_if<double>(&cell);
        cells.push_back(text != nullptr ? Json(*text) : number != nullptr ? Json(*number) : Json());
      }
    }
    return {{"title", names_.size() > 3 ? fmt::format("{} folders", names_.size())
                                        : fmt::to_string(fmt::join(names_, ", "))},
            {"made", fmt::format("Poynting {}, {:%Y-%m-%d %H:%M} UTC", version(),
                                 fmt::gmtime(std::time(nullptr)))},
            {"notes", notes_},
            {"columns", table.columns()},
            {"keyCount", keys_.size()},
            {"rows", rows},
            {"runs", runs},
            {"order", order}};
  }

 private:
  void add_sweep(const fs::path& folder, bool is_among_others) {
    const sweeps::Plan plan = sweeps::read_plan(folder);
    const sweeps::States states(folder, plan);
    std::ranges::copy(states.status(false).notes, std::back_inserter(notes_));
    for (const std::string& key : plan.keys()) {
      if (std::ranges::count(keys_, key) == 0) keys_.push_back(key);
    }
    for (const sweeps::Run& run : plan.runs) {
      if (!run.is_wanted) continue;
      const fs::path own = sweeps::folder_of_run(folder, run.number);
      entries_.push_back(
          {own, is_among_others ? Cell(own.string()) : Cell(static_cast<double>(run.number)),
           sweeps::cells_of(run), sweeps::summary_of(folder, run.number, states)});
    }
  }

  /// By their largest error, or else their loss. Then come those that have begun.
  [[nodiscard]] std::vector<std::size_t> best_first() const {
    std::vector<std::pair<int, double>> scores;
    for (const Entry& entry : entries_) {
      double error = 0;
      for (const auto& figure : entry.summary.figures) {
        if (figure.first.starts_with("errors."))
          error = std::max(error, entry.summary.figure(figure.first));
      }
      const std::string& status = entry.summary.status;
      const int kind = status == "finished"                        ? (error > 0 ? 0 : 1)
                       : status == "running"                       ? 2
                       : status == "waiting" || status == "queued" ? 4
                                                                   : 3;
      scores.emplace_back(kind, error > 0 ? error : entry.summary.figure("loss"));
    }
    std::vector<std::size_t> order(entries_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return scores[i]; });
    // One run that is going gets a place among the first.
    const auto running =
        std::ranges::find_if(order, [&](std::size_t i) { return scores[i].first == 2; });
    if (running != order.end() && running - order.begin() >= std::ptrdiff_t{most_with_details})
      std::rotate(order.begin() + most_with_details - 1, running, running + 1);
    return order;
  }

  static void add_progress(StoredSummary& summary, const Json& curves) {
    for (const char* tag : {"loss", "energy_left"}) {
      if (!curves.contains(tag)) continue;
      summary.figures = {{"steps", curves[tag]["x"].back().get<double>()},
                         {tag, curves[tag]["y"].back().get<double>()}};
    }
  }

  /// Runs that are of no sweep are told apart by the keys that they all have, with several values.
  void take_keys_from_configs(const Json& runs) {
    constexpr std::size_t most_keys = 12;
    std::map<std::string, std::vector<std::string>> values;
    std::size_t count = 0;
    for (const Json& run : runs) {
      if (run.is_null()) continue;
      ++count;
      for (const auto& [key, value] : run["config"].items()) values[key].push_back(value);
    }
    for (const auto& [key, all] : values) {
      if (all.size() < count || std::ranges::count(all, all[0]) == std::ssize(all) ||
          keys_.size() == most_keys)
        continue;
      keys_.push_back(key);
      for (std::size_t i = 0, next = 0; i < runs.size(); ++i) {
        if (!runs[i].is_null()) entries_[i].values[key] = cell_of_text(all[next++]);
      }
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::string> names_, keys_, notes_;
};

}  // namespace
}  // namespace solvers

std::filesystem::path write_report(const ReportOptions& options) {
  using namespace solvers;
  if (options.folders.empty()) throw InputError("name the folder of a run or of a sweep");
  const fs::path output = !options.output.empty()       ? options.output
                          : options.folders.size() == 1 ? options.folders[0] / "report.html"
                                                        : "report.html";
  if (!data::lower_case(output.extension().string()).starts_with(".htm"))
    throw InputError(output.string() + ": the page's name must end in .html");
  const ThreadLimit threads;
  // Without a "<", no text can end the element that holds it.
  std::string json;
  for (const char c :
       Page(options.folders).data().dump(-1, ' ', false, Json::error_handler_t::replace))
    c == '<' ? json += "\\u003c" : json += c;
  std::string page = page_text;
  constexpr std::string_view place = "THE_DATA";
  data::write_atomically(output, page.replace(page.find(place), place.size(), json));
  return output;
}

}  // namespace poynting
