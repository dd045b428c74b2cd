// The C face that peers.py loads: one scene, held in Bullet or in FCL.
#include <cstring>
#include <optional>

#include "bullet_drag.h"
#include "support/oracle.h"

namespace {

struct Peer {
  std::vector<jostle::Mesh> meshes;
  std::optional<jostle::bench::BulletDrag> bullet;
  jostle::testing::Oracle fcl;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// 0 is the original method, 1 is tuned Bullet and 2 is FCL.
void* peerCreate(int kind) {
  auto* peer = new Peer;
  if (kind < 2) peer->bullet.emplace(kind == 1);
  return peer;
}

void peerDestroy(void* handle) { delete static_cast<Peer*>(handle); }

void peerMesh(void* handle, const double* coordinates, std::size_t numbers, const std::int64_t* indices,
              std::size_t count) {
  static_cast<Peer*>(handle)->meshes.push_back(
      jostle::Mesh::fromArrays({coordinates, numbers}, {indices, count}));
}

void peerPlace(void* handle, std::size_t mesh, const double* numbers, bool moves) {
  Peer& peer = *static_cast<Peer*>(handle);
  jostle::Matrix4 matrix;
  std::memcpy(matrix.data(), numbers, sizeof(matrix));
  const auto place = [&](auto& engine) {
    moves ? engine.setMover(peer.meshes[mesh], matrix) : engine.addObstacle(peer.meshes[mesh], matrix);
  };
  peer.bullet ? place(*peer.bullet) : place(peer.fcl);
}

/// Replaces the target with the position reached.
void peerMove(void* handle, jostle::Vec3* target) {
  if (auto& bullet = static_cast<Peer*>(handle)->bullet) *target = bullet->moveTo(*target);
}

double peerDistance(void* handle, const jostle::Vec3* offset) {
  return static_cast<Peer*>(handle)->fcl.distance(*offset);
}

bool peerCrosses(void* handle, const jostle::Vec3* offset) {
  return static_cast<Peer*>(handle)->fcl.crosses(*offset);
}
}
#pragma GCC visibility pop
