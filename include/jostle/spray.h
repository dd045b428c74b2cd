// What shows of a school's splashes: droplets, rings and crowns, with the meshes and looks to draw them in.
//
// A host draws each piece as an instance of one of the meshes: scaled, then turned, then moved to its
// position. A piece keeps its id for life, and no other of its kind ever has that id. Ages are in seconds.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "jostle/mesh.h"

namespace jostle {

/// A fish's centre crossing the surface.
struct Splash {
  double time = 0;
  std::int64_t fish = 0;
  Vec3 position;
  Vec3 velocity;
  bool entering = false;
};

/// A drop of water in free fall. It swells from nothing, and dwindles to nothing before it goes.
struct Droplet {
  std::int64_t id = 0;
  Vec3 position;
  Vec3 velocity;
  double radius = 0;      ///< Scales the mesh.
  std::int64_t fish = 0;  ///< The fish that made it.
  double age = 0;
  double life = 0;     ///< The age by which it is gone. A wave may take it sooner.
  bool drip = false;   ///< It fell from a fish in the air, and was not thrown up by a splash.
  Quat orientation{};  ///< Points the mesh's +Y the way that it flies.
};

/// One arc of a broken ring of foam. A splash makes several, so that each can lie on its own part of a wave.
struct Ring {
  std::int64_t id = 0;
  Vec3 position;          ///< The centre that it spreads from, on the water.
  double radius = 0;      ///< Scales the mesh.
  double strength = 0;    ///< Fades from 1 to 0.
  std::int64_t fish = 0;  ///< The fish that made it.
  double age = 0;
  Quat orientation{};      ///< Lays the mesh on the water.
  std::int32_t shape = 0;  ///< An index into the meshes of ringShapes().
};

/// The sheet of water that stands up round a fish as it enters or leaves.
struct Crown {
  std::int64_t id = 0;
  std::int64_t fish = 0;  ///< The fish that made it.
  Vec3 position;
  Quat orientation{};
  Vec3 scale;  ///< Along the mesh's own axes.
  double age = 0;
  double strength = 0;     ///< Falls from 1 to 0 as it rises and collapses.
  std::int32_t shape = 0;  ///< An index into the meshes of crownShapes().
};

struct Spray {
  std::vector<Droplet> droplets;
  std::vector<Ring> rings;
  std::vector<Crown> crowns{};
};

/// A mesh whose +Y is up, whatever the school's up is. It has a normal and a UV for each point.
struct SprayMesh {
  Mesh mesh;
  std::vector<Vec3> normals;
  /// u runs round the piece, and v from a crown's foot to its tips or from a ring's inside to its outside.
  std::vector<std::array<double, 2>> uvs;
};

/// The usual material of a kind of piece. Draw both sides of every face.
struct SprayLook {
  const char* name = "";
  Vec3 colour;  ///< In linear RGB.
  double roughness = 0;
  double ior = 1;           ///< The index of refraction.
  double transmission = 0;  ///< The share of it that is clear water, for a renderer that refracts.
  double opacity = 1;       ///< This stands in for the transmission where nothing refracts.
  bool casts_shadow = true;
};

/// All that a host needs to draw one kind of piece.
struct SprayShapes {
  /// The meshes come in runs of `steps`, each of which is the life of one variant. A piece stays in one run,
  /// at the step that is nearest to (1 - strength) * (steps - 1). The meshes of a run differ only in their
  /// points and normals, so a host that cannot swap meshes may blend between them.
  std::vector<SprayMesh> meshes;
  int steps = 1;
  double reach = 0;  ///< No point of any of the meshes is further than this from the origin.
  SprayLook look;
};

const SprayShapes& dropletShapes();  ///< It has one mesh.
const SprayShapes& ringShapes();     ///< Each run goes from whole to faded.
const SprayShapes& crownShapes();    ///< Each run goes from rising to collapsed.

}  // namespace jostle
