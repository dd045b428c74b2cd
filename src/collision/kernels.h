// Eight-wide filters in single precision. They only ever err toward "may touch"; the exact tests decide.
//
// They work in a space centred on the mover and scaled to its size. Boxes are carried into that space
// as parallelepipeds, so no matrix is ever inverted, and sheared or flattened objects need no care.
#pragma once

#include <vector>

#include "geometry/tree.h"

namespace jostle {

using Float3 = std::array<float, 3>;

/// Takes points, given relative to one node or leaf, into the working space.
struct Frame {
  std::array<Float3, 3> linear;  ///< Columns, with no entry above 1; the magnitude is in `scale`.
  std::array<Float3, 3> change;  ///< Of `linear`, over the whole motion.
  float scale;
  /// If `linear` only turns, mirrors and scales evenly: the inverse of that scale. Otherwise zero.
  float to_unit;
  Float3 origin;
  Float3 velocity;  ///< Of the origin.
};

struct alignas(32) BoxLanes {
  Lanes3 centre;
  std::array<Lanes3, 3> half;    ///< Half of each edge.
  std::array<Lanes3, 3> normal;  ///< Of each pair of faces; zero if flattened away.
  Lanes3 reach;                  ///< From the centre, along each normal.
  Lanes3 velocity;
  std::array<Lanes3, 3> half_end;  ///< Only for a mover that deforms.
  Lanes size;
  Lanes slack;  ///< A bound on the rounding.
  Lanes enter;  ///< When the box may first touch what it was tested against.
  /// A triangle fills half of its box. Along `cut`, it lies from `cut_low` to `cut_high` of the centre.
  Lanes3 cut;
  Lanes cut_low;
  Lanes cut_high;
  bool has_cuts;
};

struct alignas(32) TriangleLanes {
  std::array<Lanes3, 3> corner;
  std::array<Lanes3, 3> velocity;
  Lanes slack;
  int count;
};

struct BoxRef {
  const BoxLanes* lanes;
  int index;
};

/// What counts as touching: nearer than `margin` at any time from 0 to `limit`.
struct Filter {
  float margin;
  float limit;
  bool deforms;
};

/// Each test returns a bit for every lane that may touch. `moving` says that the lanes are the mover's
/// and the single box is the obstacle's, not the other way round.
struct Kernels {
  void (*placeBoxes)(const Node& node, const Frame& frame, bool deforms, BoxLanes& out);
  /// In place: `corner` comes in relative to the frame.
  void (*placeTriangles)(const Frame& frame, TriangleLanes& triangles);
  /// A parallelogram round each triangle.
  void (*boxTriangles)(const TriangleLanes& triangles, BoxLanes& out);
  unsigned (*testBoxes)(BoxLanes& boxes, BoxRef other, bool moving, const Filter& filter);
  unsigned (*testTrianglesOnBox)(const TriangleLanes& triangles, BoxRef other, bool moving,
                                 const Filter& filter);
  /// The triangles that are `alive` against one of the `others`.
  unsigned (*testTriangles)(const TriangleLanes& triangles, unsigned alive, const TriangleLanes& others,
                            int index, bool moving, const Filter& filter, Lanes& enter);
  /// A ball of radius `margin` that starts at the origin and moves by `travel`.
  unsigned (*testBall)(BoxLanes& boxes, const Float3& travel, const Filter& filter);
};

/// Every set that this processor can run, fastest first.
const std::vector<Kernels>& supportedKernels();

}  // namespace jostle
