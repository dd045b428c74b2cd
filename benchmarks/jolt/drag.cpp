// Jolt's way to slide a shape along meshes: CharacterVirtual, which its manual offers for moving a shape by
// collision queries alone. Jolt cannot collide two meshes, so the mover is its convex hull.
#include "world.h"
// Jolt.h must come before Jolt's other headers.
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>

#include "../drag.h"

using namespace jostle::bench;

namespace {

/// These are shares of the mover's size. Jolt's defaults suit a person, and would hold a prop 2 cm off the
/// floor. The padding is the margin that Bullet is given, and the scan keeps Jolt's ratio of five paddings.
constexpr float kPadding = 1e-3F;
constexpr float kScanDistance = 5 * kPadding;
constexpr float kHullTolerance = 5e-3F;

struct Source {
  std::vector<double> coordinates;
  JPH::IndexedTriangleList triangles;
  JPH::ShapeRefC shape;  // made when the first obstacle needs it, and shared by the others
};

struct Drag {
  World world;
  std::vector<Source> meshes;
  JPH::Ref<JPH::CharacterVirtual> mover;
};

JPH::ShapeRefC meshOf(const Source& source) {
  JPH::VertexList points(source.coordinates.size() / 3);
  for (std::size_t k = 0; k < points.size(); ++k)
    vectorAt(&source.coordinates[3 * k]).StoreFloat3(&points[k]);
  JPH::MeshShapeSettings settings(std::move(points), source.triangles);
  settings.mMaxTrianglesPerLeaf = 4;  // which MeshShape.h advises for speed
  return created(settings);
}

JPH::CharacterVirtualSettings settingsFor(const std::vector<double>& coordinates) {
  JPH::AABox box;
  for (std::size_t k = 0; k < coordinates.size(); k += 3) box.Encapsulate(vectorAt(&coordinates[k]));
  const float size = box.GetSize().Length();
  JPH::CharacterVirtualSettings settings;
  settings.mShape = hullOf(coordinates.data(), coordinates.size() / 3, kHullTolerance * size);
  settings.mCharacterPadding = kPadding * size;
  settings.mPredictiveContactDistance = kScanDistance * size;
  // Jolt lifts a character's shape by the padding, so that its position is at its feet. A prop has none.
  settings.mShapeOffset = -settings.mCharacterPadding * settings.mUp;
  settings.mMaxSlopeAngle = 0;  // which turns the test for steep slopes off
  return settings;
}

}  // namespace

void* peerCreate(int /*kind*/) {
  startJolt();
  return new Drag;
}

void peerDestroy(void* handle) { delete static_cast<Drag*>(handle); }

void peerMesh(void* handle, const double* coordinates, std::size_t numbers, const std::int64_t* indices,
              std::size_t count) {
  Source& source = static_cast<Drag*>(handle)->meshes.emplace_back();
  source.coordinates.assign(coordinates, coordinates + numbers);
  for (std::size_t k = 0; k < count; k += 3) {
    source.triangles.emplace_back(indices[k], indices[k + 1], indices[k + 2], 0);
  }
}

void peerPlace(void* handle, std::size_t mesh, const double* matrix, bool moves) {
  Drag& drag = *static_cast<Drag*>(handle);
  Source& source = drag.meshes[mesh];
  if (moves) {
    drag.world.addBodies();
    const JPH::CharacterVirtualSettings settings = settingsFor(source.coordinates);
    const JPH::Mat44 pose = poseAt(matrix);
    drag.mover =
        new JPH::CharacterVirtual(&settings, pose.GetTranslation(), pose.GetQuaternion(), &drag.world.system);
  } else {
    if (!source.shape) source.shape = meshOf(source);
    drag.world.createBody(source.shape, matrix, false);
  }
}

void peerMove(void* handle, double* target) {
  Drag& drag = *static_cast<Drag*>(handle);
  drag.mover->SetLinearVelocity((vectorAt(target) - drag.mover->GetPosition()) / kStepSeconds);
  drag.mover->Update(kStepSeconds, JPH::Vec3::sZero(), {}, {}, {}, {}, drag.world.scratch);
  for (JPH::uint k = 0; k < 3; ++k) target[k] = drag.mover->GetPosition()[k];
}
