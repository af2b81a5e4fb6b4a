// Times a gradient through FDTD against a plain run of the same problem, and prints JSON. The
// argument is configs/cube_benchmark.yaml.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/poynting.h>

#include <chrono>

namespace {

using namespace poynting;
using Changes = std::vector<std::string>;

/// The seconds of a plain run, and of a gradient: the best of three, taken by turns.
std::pair<double, double> seconds_of(const std::filesystem::path& config, const Changes& changes) {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / "poynting-gradient-cost";
  const Simulator simulator(config, changes);
  const Tensor permittivity = full(simulator.region_shape(), 2).requiring_grad();
  double plain = 1e9, gradient = 1e9;
  for (int round = 0; round < 3; ++round) {
    plain = std::min(
        plain,
        simulate({.config = config, .overrides = changes, .output = folder, .overwrite = true})
            .seconds);
    const auto start = std::chrono::steady_clock::now();
    grad(sum(square(simulator.traces({permittivity}))), permittivity);
    gradient = std::min(
        gradient, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::filesystem::remove_all(folder);
  return {plain, gradient};
}

/// A square or a cube of so many cells, with a design region in its middle.
Changes problem_of(int dimensions, int side, int region, int steps) {
  const auto point = [&](double mm) {
    return fmt::format("[{}]", fmt::join(std::vector(dimensions, fmt::format("{} mm", mm)), ", "));
  };
  return {dimensions == 2 ? "problem.equation=maxwell_tm" : "problem.equation=maxwell_3d",
          fmt::format("problem.domain={{coord_min: {}, coord_max: {}, duration: 1 ns}}", point(0),
                      point(side)),
          "problem.sources[0].position=" + point(5),
          fmt::format("solver.steps={}", steps),
          "design.start=2",
          fmt::format("monitors={{probes: [{{position: {}}}], snapshots: {{count: 0}}}}",
                      point(side - 5)),
          fmt::format("design.region={{min: {}, max: {}}}", point((side - region) / 2.0),
                      point((side + region) / 2.0))};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: gradient_cost CONFIG");
  std::vector<std::string> entries;
  for (const auto& [dimensions, side, region, steps] :
       {std::array{2, 600, 200, 3000}, {2, 600, 600, 3000}, {3, 80, 40, 1000}, {3, 80, 80, 1000}}) {
    const auto [plain, gradient] = seconds_of(argv[1], problem_of(dimensions, side, region, steps));
    const std::string_view power = dimensions == 2 ? "²" : "³";
    entries.push_back(fmt::format("\"{}{} cells in {}{}, {} steps\": [{}, {}]", region, power, side,
                                  power, steps, plain, gradient / plain));
  }
  fmt::print("{{{}}}\n", fmt::join(entries, ", "));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
