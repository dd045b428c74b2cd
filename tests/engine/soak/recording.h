// One gesture and the whole of its set, as plain data: all that the judge needs, with no generator.
//
// A `.jostle` file will not do. It leaves out the objects that the engine never noticed, and those are the
// ones that a judge must know about.
#pragma once

#include <filesystem>
#include <map>

#include "jostle/math.h"
#include "jostle/replay.h"

namespace jostle::soak {

/// The id of the room: a box that faces inward, round all the props.
inline constexpr ObjectId kRoomId = 0;

struct Object {
  Mesh mesh{{}, {}};
  Affine matrix;
};

/// A change to an object that the drag does not hold.
struct Edit {
  ObjectId id = 0;
  /// What the object is from now on. Nothing removes it.
  std::optional<Object> object;
  /// If this is set, the object takes the matrix that this other one has by then.
  std::optional<ObjectId> onto;
};

struct Event {
  /// Made before the call.
  std::vector<Edit> edits;
  EventKind kind = EventKind::kMove;
  Vec3 vector;  ///< The offset, the axis or the factors.
  double angle = 0;
  bool through = false;
  /// After this many pauses the hand moves on. Zero waits until the event is done.
  std::uint32_t patience = 0;
};

/// Matrices, vectors and options are in the scene's space, exactly as the engine gets them.
struct Recording {
  /// From the room's space, where Y is up and props are about 1 across, to the scene's. It turns, shifts and
  /// scales evenly.
  Affine room;
  std::map<ObjectId, Object> objects;
  std::vector<ObjectId> grabbed;
  /// It has a pivot. Its locks are of translate channels only, and any time budget pauses after each sweep.
  GrabOptions options;
  std::vector<Event> events;

  /// Takes an object's matrix from the scene's space to the room's.
  [[nodiscard]] Affine inRoom(const Affine& matrix) const {
    const Mat3 back = inverse(room.linear);
    return {back * matrix.linear, back * (matrix.translation - room.translation)};
  }
};

void save(Recording recording, const std::filesystem::path& path);

/// Throws std::runtime_error if the file is missing, cut short, of another kind, or of a newer version.
Recording load(const std::filesystem::path& path);

}  // namespace jostle::soak
