#include "sweep/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/text.h>
#include <sys/stat.h>

#include <set>
#include <sstream>

#include "sweep/worker.h"

namespace poynting::solvers::sweeps {
namespace {

std::string answer_to(std::vector<std::string> words) {
  data::Command command{std::move(words)};
  // A user's defaults for these would hide jobs.
  for (const char* filter :
       {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_PARTITION", "SQUEUE_QOS",
        "SQUEUE_STATES", "SQUEUE_FORMAT2", "SQUEUE_PRIORITY"})
    command.variables[filter] = std::nullopt;
  const data::Answer answer = data::run_command(command);
  if (answer.status == 0) return answer.output;
  std::string said(data::trimmed(answer.errors));
  std::ranges::replace(said, '\n', ' ');
  throw RunError(said.empty()
                     ? fmt::format("{} failed with status {}", command.words[0], answer.status)
                     : said);
}

std::string name_start(const Plan& plan) { return fmt::format("poynting-{}-", plan.id); }

/// The number after a name and an equals sign; 0 if there is none.
std::int64_t number_after(const std::string& text, std::string_view name) {
  const std::size_t at = text.find(name);
  const std::size_t equals = at == std::string::npos ? at : text.find('=', at);
  return equals == std::string::npos ? 0 : std::strtoll(&text[equals + 1], nullptr, 10);
}

/// "0-3,7"
std::string indices_of(const std::vector<std::int64_t>& runs) {
  std::vector<std::string> spans;
  for (std::size_t first = 0, last = 0; first < runs.size(); first = ++last) {
    while (last + 1 < runs.size() && runs[last + 1] == runs[last] + 1) ++last;
    spans.push_back(std::to_string(runs[first] - runs[0]));
    if (last > first) spans.back() += fmt::format("-{}", runs[last] - runs[0]);
  }
  return fmt::to_string(fmt::join(spans, ","));
}

std::vector<std::string> options_of(const JobArray& array, const Plan& plan,
                                    const SlurmSettings& slurm, const fs::path& folder) {
  if (folder.string().find_first_of("\n\r%\\") != std::string::npos)
    throw InputError(data::quoted_text(folder.string()) +
                     ": Slurm cannot keep logs under a name with a line break, % or \\; choose "
                     "another --output");
  std::vector<std::string> options{
      fmt::format("--job-name={}{}", name_start(plan), array.runs.front()),
      fmt::format("--array={}{}", indices_of(array.runs),
                  slurm.max_running > 0 ? fmt::format("%{}", slurm.max_running) : ""),
      "--chdir=" + folder.string(),
      fmt::format("--output={}/{}+%a.job_%A.log", slurm_folder, array.runs.front()),
      "--open-mode=append",
      "--requeue"};
  options.insert(options.end(), slurm.options.begin(), slurm.options.end());
  if (!array.after.empty())
    options.push_back(fmt::format("--dependency=afterany:{}", fmt::join(array.after, ":")));
  return options;
}

/// sbatch reads its own lines with quotes and backslashes, but expands nothing.
std::string directive(std::string_view option) {
  std::string line = "#SBATCH ";
  const bool is_plain = option.find_first_of("\"'\\# \t$`") == std::string_view::npos;
  const std::size_t value = is_plain ? option.size() : option.find('=') + 1;
  line += option.substr(0, value);
  if (is_plain) return line + '\n';
  line += '"';
  for (const char c : option.substr(value))
    line += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return line + "\"\n";
}

}  // namespace

std::map<std::int64_t, Queued> read_queue(const fs::path& folder, const Plan& plan) {
  struct stat owner {};
  if (stat((folder / plan_file).c_str(), &owner) != 0) return {};
  std::istringstream lines(
      answer_to({"squeue", "--all", "--array", "--noheader", fmt::format("--user={}", owner.st_uid),
                 "--format=%j %F %K %T %r|%Z"}));
  const std::string start = name_start(plan);
  std::map<std::int64_t, Queued> queue;
  std::map<std::string, bool> is_here;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(start)) continue;
    std::istringstream words(line.substr(start.size()));
    std::int64_t first = 0, index = 0;
    std::string array, state, reason;
    if (!(words >> first >> array >> index >> state) || std::min(first, index) < 0 ||
        std::max(first, index) > 1'000'000'000)
      continue;
    std::string place;
    std::getline(std::getline(words >> std::ws, reason, '|'), place);
    // A copy of a folder has the same plan, but not the same jobs.
    const auto [known, is_new] = is_here.try_emplace(place);
    if (std::error_code absent; is_new) known->second = fs::equivalent(place, folder, absent);
    if (!known->second) continue;
    queue[first + index] = {fmt::format("{}_{}", array, index),
                            state != "RUNNING" && state != "COMPLETING", reason};
  }
  return queue;
}

std::int64_t array_limit(const SlurmSettings& settings, std::int64_t of_the_site) {
  const std::string config = of_the_site > 0 ? "" : answer_to({"scontrol", "show", "config"});
  std::int64_t size = std::max(of_the_site, number_after(config, "\nMaxArraySize"));
  if (size < 1)
    throw RunError("this Slurm has job arrays turned off; use --launcher local within a job");
  // With several arrays in the queue's room, it need not run dry before the next one fits.
  for (const std::int64_t limit :
       {number_after(config, "max_array_tasks"), settings.max_array, (settings.max_queued + 3) / 4})
    size = limit > 0 ? std::min(size, limit) : size;
  return size;
}

std::string job_script(const JobArray& array, const Plan& plan, const Definition& definition,
                       const fs::path& folder, const fs::path& programs) {
  const SlurmSettings& slurm = definition.slurm;
  // Only a login shell is sure to know `module`.
  std::string script = slurm.modules.empty() ? "#!/bin/bash\n" : "#!/bin/bash -l\n";
  for (const std::string& option : options_of(array, plan, slurm, folder))
    script += directive(option);
  for (const std::string& name : slurm.modules)
    script += fmt::format("module load {} || exit\n", data::shell_word(name));
  script += fmt::format("export OMP_NUM_THREADS={0} SRUN_CPUS_PER_TASK={0}\n",
                        definition.resources.threads);
  if (!slurm.mpi.empty())
    script += fmt::format("export SLURM_MPI_TYPE={}\n", data::shell_word(slurm.mpi));
  return script + fmt::format("exec {} $(({} + SLURM_ARRAY_TASK_ID))\n",
                              data::shell_line(worker_words(programs, folder, Launcher::slurm,
                                                            definition.resources)),
                              array.runs.front());
}

std::string submit(const JobArray& array, const Plan& plan, const Definition& definition,
                   const fs::path& folder, const fs::path& programs) {
  const fs::path file = folder / slurm_folder / fmt::format("from_{}.sh", array.runs.front());
  fs::create_directories(file.parent_path());
  data::write_atomically(file, job_script(array, plan, definition, folder, programs));
  // The options are given again, as the user's SBATCH_ variables would outrank the script.
  std::vector<std::string> words = options_of(array, plan, definition.slurm, folder);
  words.insert(words.begin(), {"sbatch", "--parsable"});
  words.push_back(file);
  const std::string answer = answer_to(words);
  const std::string_view last = data::trimmed(answer).substr(data::trimmed(answer).rfind('\n') + 1);
  return std::string(last.substr(0, last.find(';')));
}

std::map<std::int64_t, fs::path> job_logs(const fs::path& folder) {
  std::map<std::int64_t, fs::path> logs;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder / slurm_folder, absent)) {
    std::istringstream name(file.filename());
    std::uint32_t first = 0, index = 0;
    if (file.extension() != ".log" || !(name >> first) || name.get() != '+' || !(name >> index))
      continue;
    fs::path& known = logs[std::int64_t{first} + index];
    if (known.empty() || fs::last_write_time(file, absent) > fs::last_write_time(known, absent))
      known = file;
  }
  return logs;
}

void cancel(const std::map<std::int64_t, Queued>& jobs) {
  std::set<std::string> arrays;
  for (const auto& entry : jobs)
    arrays.insert(entry.second.job.substr(0, entry.second.job.find('_')));
  if (arrays.empty()) return;
  // Those that are pending go first, or they would start in the places of the others.
  for (std::vector<std::string> words :
       {std::vector<std::string>{"scancel", "--quiet", "--state=PENDING"},
        {"scancel", "--quiet"}}) {
    words.insert(words.end(), arrays.begin(), arrays.end());
    answer_to(words);
  }
}

std::string own_job() {
  const char *const array = std::getenv("SLURM_ARRAY_JOB_ID"), *const task = std::getenv(
                                                                   "SLURM_ARRAY_TASK_ID");
  return array != nullptr && task != nullptr ? fmt::format("{}_{}", array, task) : "";
}

bool is_preempted(const std::string& job) {
  try {
    return number_after(answer_to({"scontrol", "show", "job", job}), "PreemptTime") > 0;
  } catch (const RunError&) {
    return false;
  }
}

void requeue(const std::string& job) { answer_to({"scontrol", "requeue", job}); }

}  // namespace poynting::solvers::sweeps
