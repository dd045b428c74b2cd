// The C face of a peer that holds the scene of a drag, for peers.py. Jolt's library has one, and the library
// of Bullet and FCL has another.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

/// `kind` is a value of `Kind` in peers.py.
void* peerCreate(int kind);
void peerDestroy(void* handle);
/// Adds a mesh, and the meshes are numbered in that order.
void peerMesh(void* handle, const double* coordinates, std::size_t numbers, const std::int64_t* indices,
              std::size_t count);
/// Places an obstacle, or after all of those the mover. `matrix` has its rows in order.
void peerPlace(void* handle, std::size_t mesh, const double* matrix, bool moves);
/// Replaces the target with the position reached.
void peerMove(void* handle, double* target);
}
#pragma GCC visibility pop
