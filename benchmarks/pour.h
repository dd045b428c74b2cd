// The C face of a physics engine that fills a bin, for engines.py. Bullet's library and Jolt's each have one.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {

/// Returns an empty world with gravity along -y. It lasts as long as the process.
void* pourCreate(int threads);
/// Each of these two adds a shape, and the shapes are numbered in that order.
void pourBox(void* handle, const double* extent);
void pourHull(void* handle, const double* points, std::size_t count);
/// Adds a body. `matrix` is rigid, with its rows in order.
void pourAdd(void* handle, std::size_t shape, const double* matrix, bool moves, double friction);
/// Takes a step of a sixtieth of a second, and returns whether any body is still awake.
bool pourStep(void* handle);
void pourRead(void* handle, std::size_t body, double* matrix);
}
#pragma GCC visibility pop
