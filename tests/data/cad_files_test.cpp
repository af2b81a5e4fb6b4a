// The readers and writers of CAD files, against exact areas, and under damage.
#include <fmt/format.h>
#include <poynting/data/board.h>
#include <poynting/data/cad.h>
#include <poynting/physics/internal/geometry.h>

#include <numbers>
#include <random>

#include "support/scratch.h"

namespace poynting::data::cad_files_test {

namespace fs = std::filesystem;
using physics::PlanarRegion;
using std::numbers::pi;
using testing::bytes_of;
using testing::complaint_of;
using ::testing::HasSubstr;
using testing::ScratchFolder;

fs::path sample(const std::string& name) {
  return fs::path(POYNTING_SOURCE_DIR) / "tests/data/fixtures/cad" / name;
}

/// In units of `unit` squared.
double area_of(const PlanarRegion& region, double unit = 1e-3) {
  double twice = 0;
  for (const physics::Outline& outline : region.outlines) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const auto &a = outline[i], &b = outline[(i + 1) % outline.size()];
      twice += a[0] * b[1] - a[1] * b[0];
    }
  }
  return twice / (2 * unit * unit);
}

bool holds(const PlanarRegion& region, double x, double y, double unit = 1e-3) {
  return checked(region, 2, Key("shape")).contains({x * unit, y * unit});
}

double volume_of(const physics::TriangleMesh& mesh) {
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    volume += physics::dot_product(mesh.vertices[a],
                                   physics::cross_product(mesh.vertices[b], mesh.vertices[c]));
  return volume / 6;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

/// The text with a byte-order mark, CRLF and capitals.
std::string as_on_windows(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return "\xef\xbb\xbf" + replaced(text, "\n", "\r\n");
}

TEST(CadFiles, MeshesHaveTheirVolumeAndTheDecimalsThatWereTyped) {
  const ScratchFolder folder;
  for (const std::string name : {"wedge.stl", "wedge.obj"}) {
    for (const fs::path& file :
         {sample(name), folder.write(name, as_on_windows(bytes_of(sample(name))))}) {
      const physics::TriangleMesh mesh = read_mesh(file, 1e-3);
      EXPECT_NEAR(volume_of(mesh) * 1e9, 22.86 * 10.16 * 5 / 6, 1e-10) << file;
      EXPECT_EQ(mesh.vertices.size(), 4);
    }
  }
}

TEST(CadFiles, ABinaryStlComesBackAndIsRefusedWhenCutShort) {
  const ScratchFolder folder;
  const physics::Pixels ring{{0, 0, 0}, {3e-6, 3e-6, 2e-7}, {3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 0}};
  write_stl(folder / "ring.stl", triangles_of(ring), 1e-6);
  EXPECT_NEAR(volume_of(read_mesh(folder / "ring.stl", 1)), 7 * 0.2, 1e-12);
  const std::string bytes = bytes_of(folder / "ring.stl");
  EXPECT_NEAR(volume_of(read_mesh(folder.write("a.stl", "solid" + bytes.substr(5)), 1)), 1.4,
              1e-12);
  EXPECT_THAT(complaint_of([&] { read_mesh(folder.write("b.stl", bytes.substr(0, 500)), 1); }),
              HasSubstr("cut short"));
}

// write_samples.py wrote this file with gdstk, which also gave the areas.
TEST(CadFiles, GdsiiHasItsReferencesArraysAndPaths) {
  const fs::path file = sample("layout.gds");
  const PlanarRegion copies = read_gdsii(file, {"1"});
  EXPECT_NEAR(area_of(copies, 1e-6), 3 * (6 + 4), 1e-6);
  EXPECT_TRUE(holds(copies, 21, 3.5, 1e-6) && holds(copies, 10.5, 5.5, 1e-6));
  EXPECT_FALSE(holds(copies, 23, 3.5, 1e-6));
  EXPECT_NEAR(area_of(read_gdsii(file, {"2/0"}), 1e-6), 0.5 * 10, 1e-6);
  EXPECT_NEAR(area_of(read_gdsii(file, {"2/1"}), 1e-6), 4 + pi / 4, 1e-3);
  EXPECT_NEAR(area_of(read_gdsii(file, {"2/2"}), 1e-6), 5, 1e-6);
  EXPECT_NEAR(area_of(read_gdsii(file, {"1", "ELL"}), 1e-6), 3, 1e-6);
  EXPECT_THAT(complaint_of([&] { read_gdsii(file); }), HasSubstr("give a `layer`; its layers are"));
  EXPECT_THAT(complaint_of([&] { read_gdsii(file, {"1", "NONE"}); }), HasSubstr("ELL"));
  const ScratchFolder folder;
  const std::string cycle = replaced(bytes_of(file),
                                     {"\x12\x06"
                                      "ELL",
                                      5},
                                     {"\x12\x06"
                                      "TOP",
                                      5});
  EXPECT_THAT(complaint_of([&] {
                read_gdsii(folder.write("a.gds", cycle), {"1", "TOP"});
              }),
              HasSubstr("within itself"));
}

TEST(CadFiles, RandomPixelsComeBackFromGdsii) {
  const ScratchFolder folder;
  std::mt19937 random(1);
  physics::Pixels pixels{{0, 0}, {0.4e-6, 0.3e-6}, {40, 30}};
  while (pixels.values.size() < 1200) pixels.values.push_back(random() % 4 == 0 ? 0 : 1);
  write_gdsii(folder / "design.gds", outlines_of(pixels));
  const physics::Solid solid = checked(read_gdsii(folder / "design.gds"), 2, Key("shape"));
  for (int x = 0; x < 40; ++x) {
    for (int y = 0; y < 30; ++y)
      ASSERT_EQ(solid.contains({(x + 0.3) * 1e-8, (y + 0.3) * 1e-8}),
                pixels.values[x * 30 + y] == 1);
  }
}

// write_samples.py wrote these with ezdxf.
TEST(CadFiles, DxfCurvesEncloseTheirAreas) {
  const ScratchFolder folder;
  const std::string text = bytes_of(sample("drawing.dxf"));
  for (const fs::path& file : {sample("drawing.dxf"), folder.write("A.DXF", as_on_windows(text))}) {
    EXPECT_NEAR(area_of(read_dxf(file, {"Slot"})), 40 + 4 * pi - pi, 2e-3);
    EXPECT_NEAR(area_of(read_dxf(file, {"pieces"})), 4 * pi / 2, 1e-3);
    EXPECT_NEAR(area_of(read_dxf(file, {"smooth"})), pi * 3 * 1.5 + pi * 4, 1e-2);
    const PlanarRegion copies = read_dxf(file, {"copies"});
    EXPECT_NEAR(area_of(copies), 3 * 8, 1e-6);
    EXPECT_TRUE(holds(copies, 9, 13) && !holds(copies, 11, 13));
    EXPECT_NEAR(area_of(read_dxf(file, {"overlap"})), 7, 1e-9);
    EXPECT_TRUE(holds(read_dxf(file, {"flipped"}), -5, 0));
  }
  EXPECT_THAT(complaint_of([&] { read_dxf(sample("drawing.dxf"), {"open"}); }),
              HasSubstr("a curve ends at (3, 4)"));
  const fs::path bare = folder.write("bare.dxf", replaced(text, "$INSUNITS", "$OTHER"));
  EXPECT_THAT(complaint_of([&] { read_dxf(bare, {"slot"}); }), HasSubstr("give its `unit`"));
  EXPECT_NEAR(area_of(read_dxf(bare, {.layer = "overlap", .unit = 1}), 1), 7, 1e-9);
}

PlanarRegion plotted(const std::string& body, const std::string& head = "%FSLAX23Y23*%%MOMM*%") {
  const ScratchFolder folder;
  return read_gerber(folder.write("a.gbr", head + "\n" + body + "\nM02*\n"));
}

TEST(CadFiles, GerberObjectsHaveTheirAreas) {
  const std::string flash = "D10*X0Y0D03*";
  for (const auto& [body, area] : std::vector<std::pair<std::string, double>>{
           {"%ADD10C,2X1*%" + flash, 0.75 * pi},
           {"%ADD10R,2X3*%" + flash, 6},
           {"%ADD10O,4X2*%" + flash, 4 + pi},
           {"%ADD10P,2X6*%" + flash, 1.5 * std::sqrt(3)},
           {"%AMA*0 a comment*$3=$1x(1+$2)*21,1,$3,2,0,0,30*1,0,1,0,0*%%ADD10A,2X0.5*%" + flash,
            6 - pi / 4},
           {"%AMB*4,1,3,0,0,2,0,0,1,0,0,45*20,1,1,5,5,8,9,0*%%ADD10B*%" + flash, 1 + 5},
           {"%AMT*7,0,0,4,2,0,0*%%ADD10T*%" + flash, 3 * pi},
           {"%ADD10C,1*%D10*X0Y0D02*X3000Y4000D01*", 5 + pi / 4},
           {"%ADD10C,1*%D10*G75*X2000Y0D02*G03X2000Y0I-2000J0D01*", 4 * pi},
           {"G36*X0Y0D02*X2000D01*G74*G03X0Y2000I2000J0D01*G01Y0D01*G37*", pi},
           {"%ADD10R,4X4*%%ADD11R,2X2*%%ADD12R,1X1*%" + flash + "%LPC*%D11*D03*%LPD*%D12*D03*", 13},
           {"%ADD10R,1X1*%%SRX3Y2I2J2*%" + flash + "%SR*%", 6},
           {"%ADD10R,1X2*%%LS2*%%LR90*%" + flash, 8}}) {
    EXPECT_NEAR(area_of(plotted(body)), area, 4e-3 * area) << body;
  }
  EXPECT_TRUE(
      holds(plotted("%ADD10C,0.01*%D10*X015Y-02D03*", "%FSTAX24Y24*%%MOIN*%"), 38.1, -50.8));
  EXPECT_THAT(complaint_of([&] { plotted("%ADD10C,1*%", "%FSLAX23Y23*%"); }),
              HasSubstr("a.gbr:2: the file states no unit"));
  EXPECT_THAT(complaint_of([&] { plotted("%ADD10C,1*%%SRX30000Y30000I1J1*%" + flash); }),
              HasSubstr("over 5000000 vertices"));
}

/// A copy of the tutorial's board.
struct BoardCopy : ScratchFolder {
  BoardCopy() { fs::copy(fs::path(POYNTING_SOURCE_DIR) / "configs/notch", path()); }
};

TEST(CadFiles, DrillFilesOfAnyDialectGiveTheSameHole) {
  const BoardCopy folder;
  for (const std::string text :
       {"M48\nMETRIC\nT1C0.508\n%\nT1\nX15.0Y14.986\nM30\n",
        "M48\nMETRIC,TZ,000.000\nT01F00S00C0.508\n%\nT01\nX115000Y-85014\nM30\n",
        "M48\n;FILE_FORMAT=2:5\nINCH,LZ\nT1C0.02\n%\nT1\nX0059055Y0059\nM30\n"}) {
    for (const std::string& saved : {text, as_on_windows(text)}) {
      folder.write("notch-PTH.drl", saved);
      const BoardHole hole = read_board({folder.path()}).holes.at(0);
      EXPECT_NEAR(hole.from[0], 115e-3, 1e-7) << text;
      EXPECT_NEAR(hole.from[1], -85.014e-3, 1e-7) << text;
      EXPECT_NEAR(hole.diameter, 0.508e-3, 1e-9);
    }
  }
  folder.write("notch-PTH.drl", "M48\nT1C0.5\n%\nT1\nX1.0Y1.0\nM30\n");
  EXPECT_THAT(complaint_of([&] { read_board({folder.path()}); }),
              HasSubstr("drl:5: the file states no unit"));
  folder.write("notch-PTH.drl", "M48\nMETRIC\nT1C0.5\n%\nT1\nX500.0Y1.0\nM30\n");
  EXPECT_THAT(complaint_of([&] { read_board({folder.path()}); }), HasSubstr("drill_origin"));
}

/// Damages a file in many ways. Reading it may fail, but only with an InputError.
void fuzz(const fs::path& original, const fs::path& copy, int rounds,
          const std::function<void()>& read) {
  const char* const more = std::getenv("POYNTING_RANDOM_ROUNDS");
  const std::string bytes = bytes_of(original);
  const std::array<std::string, 10> pieces{"-",  "9", "99999999", "1e308", "nan",
                                           "\n", "0", "*",        ",",     "\xff\x7f"};
  std::mt19937 random(1);
  for (int round = 0; round < rounds * (more != nullptr ? std::stoi(more) : 1); ++round) {
    std::string damaged = bytes;
    for (auto count = 1 + random() % 3; count-- > 0 && !damaged.empty();) {
      const std::size_t at = random() % damaged.size(), length = 1 + random() % 12;
      const auto kind = random() % 5;
      if (kind == 0) damaged[at] = static_cast<char>(random());
      if (kind == 1) damaged.erase(at, length);
      if (kind == 2) damaged.insert(at, pieces[random() % pieces.size()]);
      if (kind == 3) damaged.insert(at, bytes.substr(random() % bytes.size(), length));
      if (kind == 4) damaged[at] = static_cast<char>('0' + random() % 10);
    }
    std::ofstream(copy, std::ios::binary) << damaged;
    EXPECT_NO_THROW(complaint_of(read)) << original << ", round " << round;
  }
  std::ofstream(copy, std::ios::binary) << bytes;
}

TEST(CadFiles, DamagedFilesAreReadOrRefused) {
  const BoardCopy folder;
  const fs::path file = folder / "damaged";
  const auto use = [](const physics::AnyShape& shape) { checked(shape, 3, Key("shape")); };
  for (const std::string layer : {"1", "2"})
    fuzz(sample("layout.gds"), file, 150, [&] { use(read_gdsii(file, {layer})); });
  for (const std::string layer : {"slot", "smooth", "copies"})
    fuzz(sample("drawing.dxf"), file, 50, [&] { use(read_dxf(file, {layer})); });
  fuzz(sample("objects.gbr"), file, 80, [&] { use(read_gerber(file)); });
  for (const std::string name : {"wedge.stl", "wedge.obj"})
    fuzz(sample(name), folder / name, 30, [&] { use(read_mesh(folder / name, 1)); });
  for (const fs::path& own : board_files_in(folder.path())) {
    fuzz(own, own, 15, [&] {
      physics::MaxwellProblem problem;
      add_board(problem, read_board({folder.path()}), {{"J1"}, {"J2"}}, {{"C1", {}, {}, 1e-12}});
    });
  }
}

}  // namespace poynting::data::cad_files_test
