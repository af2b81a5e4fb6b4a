// Regions, meshes, pixels and transforms, against exact volumes and the plain shapes.
#include <poynting/autodiff/ops.h>
#include <poynting/physics/internal/surfaces.h>

#include <numbers>
#include <random>

#include "support/complaints.h"
#include "support/meshes.h"

namespace poynting::physics::shapes_test {

using testing::ball_mesh;
using testing::complaint_of;
using ::testing::HasSubstr;

Solid solid_of(const AnyShape& shape, int dimensions = 3) {
  return checked(shape, dimensions, Key("shape"));
}

/// The sum over a lattice of boxes that lies askew to the solid.
double volume_of(const Solid& solid, int dimensions = 3) {
  const int count = dimensions == 2 ? 150 : 24;
  double volume = 0;
  for (int i = 0; i < std::pow(count, dimensions); ++i) {
    Box box{{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0, rest = i; axis < dimensions; ++axis, rest /= count) {
      const double step = 1.03 * solid.bounds.extent(axis) / count;
      box.min[axis] = solid.bounds.min[axis] + (rest % count - 0.3) * step;
      box.max[axis] = box.min[axis] + step;
    }
    volume += solid.fraction_inside(box) * box.extent(0) * box.extent(1) * box.extent(2);
  }
  return volume;
}

std::vector<Vector> random_points(double reach) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-reach, reach);
  std::vector<Vector> points(1000);
  for (Vector& point : points) point = {uniform(random), uniform(random), uniform(random)};
  return points;
}

TEST(Shapes, ARegionHasHolesAndIslands) {
  const auto square = [](double half) {
    return Outline{{-half, -half}, {half, -half}, {half, half}, {-half, half}};
  };
  const Solid solid = solid_of(PlanarRegion{{square(3), square(2), square(1)}}, 2);
  EXPECT_TRUE(solid.contains({0.5, 0.5}) && solid.contains({2.5, 0}) && !solid.contains({1.5, 0}));
  EXPECT_NEAR(volume_of(solid, 2), 36 - 16 + 4, 0.01);
  EXPECT_EQ(solid.overlap({{-2, 1, 0}, {2, 2, 1}}), Overlap::none);
  EXPECT_EQ(solid.overlap({{-3, 2, 0}, {3, 3, 1}}), Overlap::whole);
}

TEST(Shapes, AMeshOfABallIsTheBall) {
  const Solid mesh = solid_of(ball_mesh(1, 60));
  EXPECT_NEAR(volume_of(mesh), 4 * std::numbers::pi / 3, 0.02);
  for (const Vector& point : random_points(1.1)) {
    const double radius = std::hypot(point[0], point[1], point[2]);
    if (std::abs(radius - 1) < 2e-3) continue;
    ASSERT_EQ(mesh.contains(point), radius < 1);
  }
  // These rays pass through vertices and edges.
  EXPECT_TRUE(mesh.contains({0, 0, 0}) && mesh.contains({0.5, 0, 0}));
  std::vector<double> crossings;
  mesh.add_crossings({0, 0, -3}, {0, 0, 1}, crossings);
  EXPECT_NEAR(std::ranges::min(crossings), 2, 1e-12);
  EXPECT_NEAR(std::ranges::max(crossings), 4, 1e-12);
}

TEST(Shapes, ShellsThatOverlapAreJoinedAndFlippedTrianglesDoNoHarm) {
  TriangleMesh two = ball_mesh(1, 12), flipped = two;
  const auto count = std::ssize(two.vertices);
  for (const auto& [x, y, z] : flipped.vertices) two.vertices.push_back({x + 0.5, y, z});
  for (const auto& [a, b, c] : flipped.triangles)
    two.triangles.push_back({a + count, b + count, c + count});
  EXPECT_TRUE(solid_of(two).contains({0.25, 0.1, 0.1}));
  EXPECT_EQ(solid_of(two).fraction_inside({{-0.52, 0, 0}, {-0.46, 0.05, 0.05}}), 1);
  for (std::size_t i = 0; i < flipped.triangles.size(); i += 3)
    std::swap(flipped.triangles[i][0], flipped.triangles[i][1]);
  const Solid plain = solid_of(ball_mesh(1, 12)), mixed = solid_of(flipped);
  for (const Vector& point : random_points(1.1))
    ASSERT_EQ(mixed.contains(point), plain.contains(point));
}

TEST(Shapes, AMeshWithAHoleIsRefusedWithItsPlace) {
  TriangleMesh mesh = triangles_of({{0, 0, 0}, {2e-3, 1e-3, 1e-3}, {1, 1}, {1}});
  mesh.triangles.pop_back();
  EXPECT_THAT(complaint_of([&] { solid_of(mesh); }),
              ::testing::AllOf(HasSubstr("3 edges lack a second triangle"), HasSubstr(", 1 mm)"),
                               HasSubstr("closed solid")));
}

TEST(Shapes, PixelsAreExactlyTheirCells) {
  std::mt19937 random(2);
  for (const std::vector<std::int64_t>& counts : {std::vector<std::int64_t>{9, 7}, {9, 7, 5}}) {
    const std::int64_t layers = counts.size() == 3 ? 5 : 1;
    Pixels pixels{{-1, -1, -1}, {1, 1, 1}, counts};
    while (std::ssize(pixels.values) < 63 * layers) pixels.values.push_back(random() % 2);
    const Solid solid = solid_of(pixels), mesh = solid_of(triangles_of(pixels));
    EXPECT_TRUE(mesh.facets->is_oriented());
    for (const Vector& point : random_points(1)) {
      const auto index = [&](int axis, std::int64_t count) {
        return static_cast<std::int64_t>((point[axis] + 1) / 2 * count);
      };
      const bool is_set =
          pixels.values[(index(0, 9) * 7 + index(1, 7)) * layers + index(2, layers)];
      ASSERT_EQ(solid.contains(point), is_set);
      ASSERT_EQ(mesh.contains(point), is_set);
    }
  }
}

TEST(Shapes, TransformsApplyInTheirOrder) {
  const Transformed moved{
      {Box{{1, 0, 0}, {2, 3, 4}}}, Mirror{Axis::x, 0.25}, Rotation{90}, {0, 0, 1}};
  const Solid box = solid_of(moved);
  EXPECT_EQ(box.kind, Solid::Kind::box);
  EXPECT_EQ(box.bounds.min, (Vector{-3, -1.5, 1}));
  EXPECT_EQ(box.bounds.max, (Vector{0, -0.5, 5}));
}

TEST(Shapes, ARotatedShapeHoldsTheRotatedPoints) {
  const Outline notched{{-1, -1}, {1, -0.8}, {0.1, 0}, {0.9, 1}, {-0.7, 0.6}};
  for (const AnyShape& shape : std::vector<AnyShape>{
           Box{{-1, -0.5, 0}, {0.3, 0.9, 1}}, Sphere{{0.3, 0.2, 0}, 0.7},
           Cylinder{{0.2, 0, 0}, 0.5, 1.5, Axis::y}, Polygon{notched, Axis::x, {-0.5, 0.6}},
           Difference{{ball_mesh(1, 8), Box{{0, 0, 0}, {1, 1, 1}}}}}) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const double degrees : {90.0, 33.0}) {
        const Solid plain = solid_of(shape),
                    turned = solid_of(Transformed{
                        .shapes = {shape}, .rotate = Rotation{degrees, static_cast<Axis>(axis)}});
        const double angle = degrees * std::numbers::pi / 180;
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        for (const Vector& point : random_points(1.1)) {
          Vector image = point;
          image[u] = point[u] * std::cos(angle) - point[v] * std::sin(angle);
          image[v] = point[u] * std::sin(angle) + point[v] * std::cos(angle);
          ASSERT_EQ(turned.contains(image), plain.contains(point)) << shape.index() << axis;
        }
      }
    }
  }
}

TEST(Shapes, CopiesAddUp) {
  const Solid ring = solid_of(
      Transformed{.shapes = {Circle{{2, 0}, 0.5}}, .repeat = {{6, {}, Rotation{60}}, {4, {6, 0}}}},
      2);
  EXPECT_NEAR(volume_of(ring, 2), 24 * std::numbers::pi / 4, 0.1);
  EXPECT_TRUE(ring.contains({17, std::sqrt(3.0)}));
}

TEST(Shapes, TensorsFindTheSameInside) {
  const std::vector<Vector> points = random_points(1.1);
  Tensors columns;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> column;
    for (const Vector& point : points) column.push_back(point[axis]);
    columns.emplace_back(column, Shape{std::ssize(points), 1});
  }
  for (const AnyShape& shape : std::vector<AnyShape>{
           ball_mesh(1, 6), Pixels{{-1, -1, -1}, {1, 1, 1}, {3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 0}},
           Transformed{.shapes = {Transformed{.shapes = {Box{{-1, 0, 0}, {1, 1, 1}}},
                                 .rotate = Rotation{20}}},
           .rotate = Rotation{30, Axis::x}}}) {
    const Solid solid = solid_of(shape);
    const std::vector<double> inside = is_inside(solid, columns).values();
    for (std::size_t i = 0; i < points.size(); ++i)
      ASSERT_EQ(inside[i], solid.contains(points[i]) ? 1 : 0) << shape.index();
  }
}

TEST(Shapes, LimitsAreRefused) {
  const Box cube{{0, 0, 0}, {1, 1, 1}}, sheet{{0, 0, 0}, {1, 1, 0}};
  const auto complaint = [](const AnyShape& shape) {
    return complaint_of([&] { solid_of(shape); });
  };
  EXPECT_THAT(complaint(Transformed{.shapes = {sheet}, .rotate = Rotation{10, Axis::x}}),
              HasSubstr("shape.rotate tilts a sheet"));
  EXPECT_THAT(complaint(Transformed{.shapes = {cube}, .repeat = {{400, {1}}, {400, {0, 1}}}}),
              HasSubstr("over 100000 shapes"));
  AnyShape nested = cube;
  for (int i = 0; i < 70; ++i) nested = Union{{nested}};
  EXPECT_THAT(complaint(nested), HasSubstr("within over 64"));
  EXPECT_THAT(complaint(TriangleMesh{{{0, 0, 0}}, {{0, 0, 1}}}), HasSubstr("triangles[0][2]"));
}

}  // namespace poynting::physics::shapes_test
