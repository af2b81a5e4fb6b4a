// maxwell_train with a driver that is in order, and with each thing that can be wrong with one.
#include <nlohmann/json.hpp>

#include "apps/process.h"
#include "gpu/gpu.h"

namespace poynting::testing::programs_test {
namespace {

using Words = std::vector<std::string>;
using ::testing::HasSubstr;

class GpuProgram : public ::testing::Test {
 protected:
  static Words command(const std::string& device, const Words& flags) {
    Words words{"maxwell_train",
                "--config=" + source_file("configs/pulse.yaml").string(),
                "--device=" + device,
                "--output=run",
                "--overwrite",
                "--set=solver.network={width: 8, depth: 1}",
                "--set=solver.points={interior: 37, sources: 21, walls: 19, corners: 5}",
                "--set=training={steps: 3}",
                "--set=evaluation=null"};
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  }

  Outcome train(const std::string& device, const Words& variables, const Words& flags = {}) {
    return Process(command(device, flags), folder.path(), variables).finish();
  }

  nlohmann::json hardware() {
    return nlohmann::json::parse(bytes_of(folder / "run/summary.json"))["hardware"];
  }

  void expect_failure(const std::string& device, const Words& variables, const std::string& cause,
                      const Words& flags = {}) {
    const Outcome outcome = train(device, variables, flags);
    EXPECT_EQ(outcome.status, 1) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists(folder / "run/summary.json"));
  }

  ScratchFolder folder;
};

TEST_F(GpuProgram, SolvesWithWaveNetworksInTimeAndAtOneFrequency) {
  const std::string box =
      "equation: maxwell_te, boundary: pec, domain: {coord_min: [0, 0], coord_max: [1, 1]";
  folder.write("mode.yaml", "problem: {" + box +
                                ", duration: 4 m/c0}, initial: {Hz: cos(pi*x)}}\n"
                                "evaluation: {exact: {Hz: cos(pi*x)*cos(pi*c0*t)}}");
  folder.write(
      "wave.yaml",
      "problem: {equation: maxwell_tm, boundary: mur1, frequency: c0/1 m, domain: {coord_min: [0, "
      "0], "
      "coord_max: [1, 1]}, "
      "sources: [{type: plane_wave, direction: x}]}\nevaluation: {exact: {Ez_re: cos(2*pi*x)}}");
  for (const std::string config : {"mode.yaml", "wave.yaml"}) {
    const auto run = [&](Words words) {
      words.insert(words.begin(), {"maxwell_train", "--config=" + config, "--output=run",
                                   "--set=solver.tolerance=1e-2"});
      return Process(words, folder.path()).finish();
    };
    // Twenty times as many points are scored in time, which the stand-in leaves to the CPU.
    const bool is_scored_later = config == "mode.yaml" && stand_in_counts() != nullptr;
    Words flags{"--device=GPU", "--overwrite"};
    if (is_scored_later) flags.emplace_back("--set=evaluation=null");
    const Outcome outcome = run(flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("Using wave networks"));
    EXPECT_GT(hardware()["gpu"]["peak_mib"], 0);
    if (is_scored_later) {
      EXPECT_THAT(run({"--resume"}).err, ::testing::Not(HasSubstr("Fitting")));
    }
    const nlohmann::json summary = nlohmann::json::parse(bytes_of(folder / "run/summary.json"));
    ASSERT_EQ(summary["errors"].size(), 1);
    EXPECT_LT(summary["errors"].front(), 1e-2);
  }
}

TEST_F(GpuProgram, NamesItsGpuCachesItsKernelsAndProfilesThem) {
  const Words own_cache{"XDG_CACHE_HOME=" + (folder / "cache").string()};
  for (const bool is_cached : {false, true}) {
    const Outcome outcome = train("gpu", own_cache, {"--profile", "--save-graphs"});
    ASSERT_EQ(outcome.status, 3) << outcome.err;
    const std::string profile = bytes_of(folder / "run/profile.txt");
    EXPECT_THAT(profile, ::testing::AllOf(HasSubstr("tiles (fused)"), HasSubstr("eigh (GPU)"),
                                          ::testing::Not(HasSubstr("(on the host)"))));
    EXPECT_EQ(profile.find("compiling kernels") == std::string::npos, is_cached);
  }
  EXPECT_THAT(bytes_of(folder / "run/graphs/5_kernels.cu"), HasSubstr("TileGemm"));
  EXPECT_EQ(hardware()["gpu"]["name"], gpu_info(gpu).name);
  EXPECT_EQ(hardware()["gpu"]["tf32"], false);
}

TEST_F(GpuProgram, AStoppedRunSaysHowToGoOnWhereItWas) {
  Process process(command("GPU", {"--tf32", "--set=training.steps=1000000"}), folder.path());
  process.wait_until_it_says("step 1 ");
  process.send(SIGTERM);
  const Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 143);
  EXPECT_THAT(outcome.err, HasSubstr("--resume --output run --device GPU:0 --tf32"));
}

TEST_F(GpuProgram, AGpuThatIsHiddenOrBeyondTheCountIsNamed) {
  expect_failure("GPU", {"CUDA_VISIBLE_DEVICES="}, "finds no GPU with CUDA_VISIBLE_DEVICES=\"\"");
  expect_failure("GPU:77", {}, "there is no GPU:77");
  EXPECT_FALSE(exists(folder / "run"));

  ASSERT_EQ(train("CPU", {}).status, 3);
  folder.write("rows.csv", "x,y,t\n0.7,0.5,2.5e-9\n");
  const Outcome outcome = Process({"maxwell_predict", "--checkpoint=run", "--input=rows.csv",
                                   "--output=fields.csv", "--device=GPU:77"},
                                  folder.path())
                              .finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("--device GPU: there is no GPU:77"));
}

TEST_F(GpuProgram, ACheckCountsLevenbergMarquardtsMatricesOnTheGpu) {
  const Outcome outcome =
      Process({"maxwell_train", "--config=" + source_file("configs/gallery/burgers.yaml").string(),
               "--device=GPU", "--check", "--set=solver.network={width: 43, depth: 4}",
               "--set=training.finish={type: lm}"},
              folder.path())
          .finish();
  // The 7,741 parameters make a Jacobian of 1.2 GB, which is held several times.
  EXPECT_THAT(outcome.out + outcome.err, ::testing::ContainsRegex("and [0-9]{5} MiB on the GPU"));
}

TEST_F(GpuProgram, TheIndexCountsAmongTheVisibleDevices) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  // The second GPU is newer than the compiler, and so is given PTX.
  ASSERT_EQ(train("GPU:1", {"POYNTING_STAND_IN=devices=2,capability=120"}).status, 3);
  EXPECT_EQ(hardware()["gpu"]["name"], "host stand-in 1, which is no GPU");
  ASSERT_EQ(train("GPU:1", {"POYNTING_STAND_IN=devices=2", "CUDA_VISIBLE_DEVICES=1,0"}).status, 3);
  EXPECT_EQ(hardware()["gpu"]["name"], "host stand-in 0, which is no GPU");
}

TEST_F(GpuProgram, EachFaultOfTheMachineHasAMessageOfItsOwn) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  const auto with = [](const std::string& setting) {
    return Words{"POYNTING_STAND_IN=" + setting};
  };
  expect_failure("GPU", with("driver=11080"),
                 "the NVIDIA driver is too old: it supports CUDA 11.8");
  expect_failure("GPU", with("devices=0"), "the NVIDIA driver finds no GPU");
  expect_failure("GPU", with("capability=70"), "has compute capability 7.0");
  expect_failure("GPU", with("capability=75"), "7.5, and bfloat16 needs 8.0",
                 {"--set=training.mixed_precision=bfloat16"});
  expect_failure("GPU", with("memory_mib=8"), "out of memory, and nvidia-smi");
  expect_failure("GPU", with("memory_mib=40"), "the GPU is out of memory",
                 {"--set=solver.network={width: 700, depth: 2}"});
}

TEST_F(GpuProgram, TheSelfCheckStopsTheRunAndNamesTheOperation) {
  POYNTING_ONLY_UNDER_THE_STAND_IN();
  expect_failure("GPU", {"POYNTING_STAND_IN=broken=scan_float64"},
                 "fails the self-check: cumsum in float");
  expect_failure("GPU", {"POYNTING_STAND_IN=broken=fourier"},
                 "fails the self-check: fft in complex64");
  expect_failure("GPU", {"POYNTING_STAND_IN=broken=round_factors"},
                 "fails the self-check: a matrix product of float16 numbers",
                 {"--set=training.mixed_precision=float16"});
  expect_failure("GPU", {"POYNTING_STAND_IN=broken=tiles"},
                 "fails the self-check: a generated kernel");
}

}  // namespace
}  // namespace poynting::testing::programs_test
