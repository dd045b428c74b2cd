// The inputs of a school that are connected, and so may change with time. All of this is for the main thread.
#pragma once

#include <functional>

#include "plugin/school_node.h"

namespace jostle::maya {

/// The progress bar may let a timer in, which must not start a sampling inside another.
bool isSampling();

/// One part of a school's inputs, as they are connected now.
class SchoolSources {
 public:
  struct Source {
    TrackId id;
    MPlug plug;
  };

  SchoolSources(SchoolNode& school, SampledPart part);

  [[nodiscard]] const std::vector<Source>& all() const { return sources_; }
  /// Reads them as the scene stands, with any changes that are not keyed.
  [[nodiscard]] Observation observe() const;
  /// Reads them as their animation has them at this time.
  [[nodiscard]] Observation observeAt(const MTime& time) const;
  /// Whether an edit of one of the tagged nodes bears on them.
  [[nodiscard]] bool dependOnAny(const std::set<unsigned>& tags) const;

  /// Samples them on each frame, without changing the scene's time. Plugs give that frame's values while
  /// `on_frame` runs. It shows progress, and Escape makes it throw Cancelled.
  void sampleInto(Tracks& tracks, const std::function<void(double)>& on_frame = {}) const;

 private:
  void add(TrackId id, const MPlug& plug);
  void addEach(TrackId::Kind kind, const MObject& array, MObject child);
  void addKeyed();
  [[nodiscard]] std::vector<Vec3> read(const Source& source) const;

  SchoolNode& school_;
  SampledPart part_;
  std::vector<Source> sources_;
};

}  // namespace jostle::maya
