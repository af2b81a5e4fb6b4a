// Finds the place and radius of a glass rod from its echoes, by gradients through FDTD. The
// argument is any file of configs/.
#include <poynting/poynting.h>

#include <iostream>

using namespace poynting;

int main(int argc, char** argv) try {
  const std::filesystem::path configs =
      argc > 1 ? std::filesystem::path(argv[1]).parent_path() : "configs";
  const Simulator simulator(
      configs / "lens.yaml",
      {"solver.cell=80 nm",
       "monitors.probes=[{position: [0.3 um, 0]}, {position: [3 um, 1.5 um]}]"});
  const Shape cells = simulator.region_shape();
  const Tensor x = unsqueeze(arange(cells[0], DType::float32), 1),
               y = arange(cells[1], DType::float32);
  // The rod is (x, y, radius), in cells. Its soft edge makes the permittivity smooth in all three.
  const auto echoes_of = [&](const Tensor& rod) {
    return simulator.traces(
        {.permittivity = 1 + sigmoid(2 * (rod[2] - hypot(x - rod[0], y - rod[1])))});
  };

  const Tensor truth({7.3, 27.6, 4.2}, {3});
  const Tensor measured = echoes_of(truth);
  const Variable rod(Tensor({6.5, 26.2, 3}, {3}));
  optim::minimize({{"rod", rod}}, [&] { return sum(square(echoes_of(rod) - measured)); },
                  {.max_iterations = 30});
  std::cout << "Found " << rod.value() << "\nTrue  " << truth << '\n';
  return max(abs(rod.value() - truth)).item() < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
