// Takes the place of assimp.cpp and clipper.cpp in a build without CAD.
#include <poynting/data/error.h>

#include "libraries/assimp.h"
#include "polygons.h"

namespace poynting::data::cad {
namespace {

[[noreturn]] void refuse_cad() {
  throw RunError(
      "this build has no CAD; install libassimp-dev and libpolyclipping-dev, and build again");
}

}  // namespace

std::vector<std::array<float, 3>> parse_triangles(const std::string&, const char*,
                                                  const std::string&) {
  refuse_cad();
}
Outlines merged(const Outlines&) { refuse_cad(); }
Outlines merged_by_parity(const Outlines&) { refuse_cad(); }
Outlines subtracted(const Outlines&, const Outlines&) { refuse_cad(); }
Outlines intersected(const Outlines&, const Outlines&) { refuse_cad(); }
std::vector<Outlines> islands_of(const Outlines&) { refuse_cad(); }
Outlines simplified(const Outlines&, double) { refuse_cad(); }
Outlines stroked(const Outline&, double, bool) { refuse_cad(); }

}  // namespace poynting::data::cad
