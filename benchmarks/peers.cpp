// The C face that peers.py loads: one scene, held in Bullet or in FCL.
#include <cstring>
#include <optional>

#include "bullet_drag.h"
#include "drag.h"
#include "support/oracle.h"

namespace {

struct Peer {
  std::vector<jostle::Mesh> meshes;
  std::optional<jostle::bench::BulletDrag> bullet;
  jostle::testing::Oracle fcl;
};

}  // namespace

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

void peerPlace(void* handle, std::size_t mesh, const double* matrix, bool moves) {
  Peer& peer = *static_cast<Peer*>(handle);
  jostle::Matrix4 pose;
  std::memcpy(pose.data(), matrix, sizeof(pose));
  const auto place = [&](auto& engine) {
    moves ? engine.setMover(peer.meshes[mesh], pose) : engine.addObstacle(peer.meshes[mesh], pose);
  };
  peer.bullet ? place(*peer.bullet) : place(peer.fcl);
}

void peerMove(void* handle, double* target) {
  if (auto& bullet = static_cast<Peer*>(handle)->bullet) {
    const jostle::Vec3 reached = bullet->moveTo({target[0], target[1], target[2]});
    std::memcpy(target, &reached, sizeof(reached));
  }
}

#pragma GCC visibility push(default)
extern "C" {

double peerDistance(void* handle, const jostle::Vec3* offset) {
  return static_cast<Peer*>(handle)->fcl.distance(*offset);
}

bool peerCrosses(void* handle, const jostle::Vec3* offset) {
  return static_cast<Peer*>(handle)->fcl.crosses(*offset);
}
}
#pragma GCC visibility pop
