#include "libraries/assimp.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>
#include <poynting/data/error.h>

#include <assimp/Importer.hpp>
#include <span>

namespace poynting::data::cad {

std::vector<std::array<float, 3>> parse_triangles(const std::string& bytes, const char* format,
                                                  const std::string& file) {
  if (bytes.empty()) return {};
  Assimp::Importer importer;
  const aiScene* const scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_Triangulate | aiProcess_ValidateDataStructure, format);
  if (scene == nullptr) {
    throw InputError(
        fmt::format("{}: cannot be read as a mesh: {}", file, importer.GetErrorString()));
  }
  std::vector<std::array<float, 3>> corners;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      for (unsigned i = 0; i < 3 && face.mNumIndices == 3; ++i) {
        const aiVector3D& corner = mesh->mVertices[face.mIndices[i]];
        corners.push_back({corner.x, corner.y, corner.z});
      }
    }
  }
  return corners;
}

}  // namespace poynting::data::cad
