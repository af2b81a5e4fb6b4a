// The steps from a board's artwork to a model of it. They throw a KeyError within problem.board.
#pragma once

#include <poynting/data/board.h>
#include <poynting/physics/internal/key.h>

#include "polygons.h"

namespace poynting::data::cad {

/// A layer of copper at its height.
struct CopperLayer {
  Outlines outlines;
  double bottom, top;
};
/// From the top down.
using CopperLayers = std::vector<CopperLayer>;

/// Puts edges that run along an axis within a tolerance onto common lines, in all these regions at
/// once, and takes out specks and slits of that size. Each would otherwise cost a line of the grid.
void tidy(const std::vector<Outlines*>& regions, double tolerance);

struct PlacedPort {
  physics::LumpedPort port;
  /// The indices of its two layers, and a point that is on the copper of both.
  std::size_t layer, reference;
  Point contact;
};

/// A trace is drawn out to a port that lies beyond its end, and cut off behind one near its end.
PlacedPort place_port(const BoardPort& port, const Board& board, CopperLayers& copper,
                      const Key& key);
/// The elements of all parts with two pads. Those of 0 Ω are added to the copper.
std::vector<physics::LumpedElement> place_parts(const std::vector<BoardPart>& parts,
                                                const Board& board, CopperLayers& copper,
                                                const Key& key);

/// The copper, sorted into what carries signals and what is ground.
struct SortedCopper {
  /// For each layer.
  std::vector<Outlines> signal, ground;
  std::vector<BoardHole> signal_vias, ground_vias;
};

/// Ground is the ports' planes, and what vias tie to them if it is large or is nowhere farther than
/// `reach` from one. The unused pads of ground vias are left out.
SortedCopper sorted_copper(const CopperLayers& copper, const Board& board,
                           const std::vector<PlacedPort>& ports, double reach);

}  // namespace poynting::data::cad
