// A circuit board from the files that a factory gets. Lengths are in m, and x and y are those of
// the Gerber files.
#pragma once

#include <poynting/data/error.h>
#include <poynting/physics/problem.h>

#include <filesystem>

namespace poynting::data {

using BoardPoint = std::array<double, 2>;

/// A layer of copper or of laminate.
struct StackLayer {
  double thickness = 0;
  /// A laminate's constants, without a shape; nothing for copper.
  std::optional<physics::Dielectric> laminate{};
  /// For copper, how the name of its Gerber file ends, such as "F.Cu". Without names, the copper
  /// layers are the files' layers in their order.
  std::string name{};
  /// The copper, as the outlines of a PlanarRegion.
  std::vector<physics::Outline> outlines{};
};

/// A drilled hole, or a slot if its two ends differ.
struct BoardHole {
  BoardPoint from{}, to{};
  double diameter = 0;
  bool is_plated = true;
  /// The copper layers that it passes, counted from 1 at the top.
  int first_layer = 1, last_layer = 1000;
};

/// A pad of a part, on a copper layer that is counted from 1 at the top.
struct BoardPad {
  std::string part;
  int layer = 1;
  BoardPoint min{}, max{};
};

/// A row of a position file.
struct BoardPlacement {
  std::string name;
  BoardPoint position{};
  bool is_on_bottom = false;
};

struct Board {
  std::vector<physics::Outline> outline{};
  /// From the top down. The lowest layer ends at z = 0.
  std::vector<StackLayer> stackup{};
  std::vector<BoardHole> holes{};
  std::vector<BoardPad> pads{};
  std::vector<BoardPlacement> placements{};
};

struct BoardFiles {
  /// It holds the Gerber, drill and position files.
  std::filesystem::path folder;
  /// By default, that of the folder's stackup.json or .gbrjob file.
  std::vector<StackLayer> stackup{};
  /// Where the origin of the drill and position files lies in the Gerber files. By default it is
  /// theirs or the outline's lower left corner, whichever puts the holes on copper.
  std::optional<BoardPoint> drill_origin{};
};

/// Throws InputError, and in a build without CAD RunError.
Board read_board(const BoardFiles& files);
/// The files of a folder that `read_board` may read.
std::vector<std::filesystem::path> board_files_in(const std::filesystem::path& folder);

/// A lumped port from a trace to a plane.
struct BoardPort {
  /// A name from the position file, or a point.
  std::variant<std::string, BoardPoint> at{};
  /// The trace's copper layer, counted from 1 at the top; by default the top, or the side that the
  /// position file gives.
  std::optional<int> layer{};
  /// The plane's layer; by default the nearest that has copper there.
  std::optional<int> reference{};
  double impedance = 50;
};

/// What lies between the two pads of a part: these in series. With none it is left open, and a
/// resistance of 0 alone is a strip of copper.
struct BoardPart {
  /// The part's reference, such as "R4"; "others" stands for all that have no entry.
  std::string name;
  std::optional<double> resistance{}, inductance{}, capacitance{};
};

/// Appends the board's materials, ports and elements to a problem. If that has no domain or no
/// boundary conditions yet, it gets the board's box with a margin of air, and PML. Throws an
/// InputError that names a key such as problem.board.ports[0].
void add_board(physics::MaxwellProblem& problem, Board board, const std::vector<BoardPort>& ports,
               const std::vector<BoardPart>& parts = {});

}  // namespace poynting::data
