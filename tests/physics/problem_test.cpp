#include <poynting/physics/internal/te/natural_units.h>

#include "support/paths.h"
#include "support/problems.h"
#include "support/scratch.h"

namespace poynting::testing {
namespace {

using namespace te;
using ::testing::HasSubstr;

Problem pulse_with(std::vector<std::string> changes) {
  for (std::string& change : changes) change.insert(0, "problem.");
  return te_problem(data::Config::load(source_file("configs/pulse.yaml"), changes).root());
}

TEST(Problem, APulsesSpectrumFallsToATenthAtItsMaxFrequency) {
  const Waveform waveform = pulse_with({}).sources.at(0).waveform;
  EXPECT_NEAR(waveform.width, 4.82741e-10, 1e-15);
  EXPECT_NEAR(waveform.delay, 3.65 * 4.82741e-10, 1e-14);
}

TEST(Problem, FaultsNameTheKeyAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"domain.coord_max=[0, 1]", "coord_max[0] is 0, which must be above coord_min[0] = 0"},
      {"domain.coord_max=[1, 1e-9]", "too thin"},
      {"domain.coord_max=[1, 1, 1]", "coord_max"},
      {"domain.duration=.nan", "domain.duration"},
      {"domain.duration=4 nm", "length"},
      {"domain.duration=4 ps", "no source starts before"},
      {"sources[0].position=[0.5, 1.5]", "position[1] is 1.5, which is outside the domain"},
      {"sources[0].sigma=2.5", "is a unit missing?"},
      {"sources[0].sigme=1", "sigma"},
      {"sources[0].field=Ez", "Ex, Ey"},
      {"sources[0].amplitude=0", "amplitude is not zero"},
      {"sources[0].waveform.width=1 ns", "either max_frequency or width"},
      {"sources[0].sigma=null", "sigma must be given for a PINN"},
      {"boundary=pml", "boundary must be mur2 for a PINN"},
      {"boundary={x_min: periodic, x_max: pec}", "must both be periodic"},
      {"materials=[{shape: {type: sphere}}]", "the problem is 2D; use circle"},
      {"materials=[{shape: {type: box, min: [0, 1], max: [1, 0]}}]", "must not be below min[1]"},
      {"materials=[{shape: {type: circle, center: [0, 0], radius: 1}, conductor: pec, "
       "permittivity: 2}]",
       "cannot go with conductor"},
      {"ports=[{}]", "needs equation: maxwell_3d"},
      {"sources=[]", "must list a source"},
      {"boundary={x_min: mur2}", "boundary.x_max"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(complaint_of([&] { pulse_with({fault.first}); }), HasSubstr(fault.second));
  }
}

TEST(NaturalUnits, AMovedAndShrunkProblemIsTheSameProblem) {
  const NaturalUnits plain(pulse_with({}));
  const NaturalUnits tiny(
      pulse_with({"domain={coord_min: [5 um, -3 um], coord_max: [6 um, -2 um], duration: 4 fs}",
                  "sources[0].position=[5.4975 um, -2.5025 um]", "sources[0].sigma=2.5 nm",
                  "sources[0].amplitude=7", "sources[0].waveform.max_frequency=1 PHz"}));
  const auto numbers = [](const Problem& problem) {
    const Source& source = problem.sources[0];
    return std::vector{problem.domain.min[0], problem.domain.max[1], problem.domain.duration,
                       source.position[0],    source.position[1],    source.sigma,
                       source.amplitude,      source.waveform.width, source.waveform.delay};
  };
  EXPECT_THAT(numbers(tiny.problem),
              ::testing::Pointwise(::testing::DoubleNear(1e-12), numbers(plain.problem)));
  EXPECT_NEAR(tiny.fields[hz] / plain.fields[hz], 7e6, 1e-3);
}

}  // namespace
}  // namespace poynting::testing
