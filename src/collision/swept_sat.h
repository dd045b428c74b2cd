// Swept separating-axis tests (SAT), in single precision and eight lanes at a time with SIMD. They are the
// mid phase's filters: they only ever err toward "may touch", and the narrow phase decides.
//
// They work in a space centred on the mover and scaled to its size. Boxes are carried into that space
// as parallelepipeds, so no matrix is ever inverted, and sheared or flattened objects need no care.
#pragma once

#include <vector>

#include "geometry/obb_tree.h"

namespace jostle {

using Float3 = std::array<float, 3>;

/// Takes points, given relative to one node or leaf, into the working space.
struct WorkingFrame {
  std::array<Float3, 3> linear;  ///< The columns, with no entry above 1. The magnitude is in `scale`.
  std::array<Float3, 3> change;  ///< How `linear` changes over the whole motion.
  float scale;
  /// If `linear` only turns, mirrors and scales evenly, this is the inverse of that scale. Otherwise it is
  /// zero.
  float to_unit;
  Float3 origin;
  Float3 velocity;  ///< The velocity of the origin.
};

/// Up to eight boxes in the working space.
struct alignas(32) BoxLanes {
  Lanes3 centre;
  std::array<Lanes3, 3> half;    ///< Half of each edge.
  std::array<Lanes3, 3> normal;  ///< The normal of each pair of faces, or zero if they are flattened away.
  Lanes3 reach;                  ///< How far the box reaches from its centre along each normal.
  Lanes3 velocity;
  std::array<Lanes3, 3> half_end;  ///< `half` at the end of the motion, for a mover that deforms.
  Lanes size;                      ///< The square of half the diagonal.
  Lanes slack;                     ///< A bound on the rounding.
  Lanes enter;                     ///< When the box may first touch what it was tested against.
  Lanes met;  ///< The bits of the boxes that it may touch, among those it was tested against.
  /// A triangle fills half of its box. Along `cut`, it lies within `cut_reach` of the centre plus
  /// `cut_middle`.
  Lanes3 cut;
  Lanes cut_middle;
  Lanes cut_reach;
  /// For a mover that only slides, one over its speed along each normal and along the cut.
  std::array<Lanes, 4> slowness;
  float drift;  ///< A bound on the rounding of that speed.
  bool has_cuts;
};

/// The triangles of one leaf in the working space.
struct alignas(32) TriangleLanes {
  std::array<Lanes3, 3> corner;
  std::array<Lanes3, 3> velocity;  ///< Unless the mover deforms, only the first is set.
  Lanes3 normal;
  Lanes slack;
  int count;
};

struct BoxRef {
  const BoxLanes* lanes;
  int index;
};

/// Two shapes count as touching if they are nearer than `margin` at any time from 0 to `limit`.
struct SatQuery {
  float margin;
  float limit;
  bool deforms;
};

/// Each test returns a bit for every lane that may touch. `moving` says that the lanes are the mover's
/// and what they are tested against is the obstacle's, not the other way round.
struct SatKernels {
  void (*placeBoxes)(const ObbNode& node, const WorkingFrame& frame, bool deforms, BoxLanes& out);
  /// Carries triangles into the working space in place. Their corners come in relative to the frame.
  void (*placeTriangles)(const WorkingFrame& frame, bool deforms, TriangleLanes& triangles);
  /// Writes a parallelogram round each triangle.
  void (*boxTriangles)(const TriangleLanes& triangles, bool deforms, BoxLanes& out);
  /// Readies the boxes of either side to be tested, if the mover only slides by `travel`.
  void (*setTravel)(const Float3& travel, BoxLanes& boxes);
  /// Tests the boxes against each of the `others` that is `alive`, and sets their `enter` and `met`.
  unsigned (*testBoxes)(BoxLanes& boxes, const BoxLanes& others, unsigned alive, bool moving,
                        const SatQuery& filter);
  unsigned (*testTrianglesOnBox)(const TriangleLanes& triangles, BoxRef other, bool moving,
                                 const SatQuery& filter);
  /// Tests the triangles that are `alive` against one of the `others`.
  unsigned (*testTriangles)(const TriangleLanes& triangles, unsigned alive, const TriangleLanes& others,
                            int index, bool moving, const SatQuery& filter, Lanes& enter);
  /// Tests boxes against a ball of radius `margin` that starts at the origin and moves by `travel`.
  unsigned (*testBall)(BoxLanes& boxes, const Float3& travel, const SatQuery& filter);
};

/// Returns the kernels for every instruction set that this processor can run, fastest first.
const std::vector<SatKernels>& supportedSatKernels();

}  // namespace jostle
