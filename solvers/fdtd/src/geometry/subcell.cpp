#include <poynting/fdtd/internal/geometry/subcell.h>

#include "geometry/edges.h"
#include "geometry/interfaces.h"
#include "geometry/stability.h"

namespace poynting::fdtd {
namespace {

bool has_metal_between_nodes(const Problem& problem, const Mesh& mesh) {
  return mesh.is_conformal &&
         ((mesh.is_graded() && !(problem.lumped_ports().empty() && problem.elements.empty())) ||
          std::ranges::any_of(problem.materials, [&](const Material& material) {
            return is_conductor(&material) &&
                   (mesh.is_graded() || material.metal.conductivity > 0 ||
                    has_curved_part(material));
          }));
}

}  // namespace

bool may_need_shorter_steps(const Problem& problem, const Mesh& mesh) {
  return has_metal_between_nodes(problem, mesh) ||
         (mesh.couples_normals && std::ranges::any_of(problem.materials, has_curved_part));
}

Subcell::Subcell(const Problem& problem, const Mesh& mesh) : placement(problem, mesh) {
  if (has_metal_between_nodes(problem, mesh)) {
    Cuts cuts(placement, corrections);
    cuts.enlarge_small_faces();
    correct_edges(placement, cuts, corrections);
    stable_fraction = stable_fraction_of(mesh, cuts, corrections);
  }
  if (mesh.couples_normals) interface_nodes = interface_nodes_of(placement);
  // An edge in the lighter medium has half the elastance of a node at one of its ends.
  double elastance = 0;
  for (const InterfaceNode& node : interface_nodes) elastance = std::max(elastance, node.elastance);
  stable_fraction /= std::sqrt(1 + elastance / 2);
}

}  // namespace poynting::fdtd
