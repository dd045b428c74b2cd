// Placing: move, rotate, scale and drop objects against the exact triangles of a Scene.
//
// The promise: a gesture never enters an object that it was clear of at the grab, and never goes deeper
// into one that it started in. The exceptions are `through`, `sink`, lifting out of ground cover, and a
// twin in the same place, which is ignored until the two have parted. Ground cover is anything under a
// quarter of an object's size that it starts in.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jostle/reasons.h"
#include "jostle/scene.h"
#include "jostle/types.h"

namespace jostle {

class DragSession;

enum class EventKind { kMove, kRotate, kScale, kPlace };

/// Grid steps that round what is wanted; contact still wins. Zero turns one off.
struct Snap {
  /// A move rounds its offset. A place rounds the hit point to the world's grid, along the surface.
  double offset = 0;
  double angle = 0;
  double factor = 0;
  /// A place goes to the nearest corner of the triangle that was hit.
  bool corners = false;
};

/// The channels of one transform that a host will not let change. They go into the solver, since masking
/// its result afterwards could bring a crossing back.
struct Locks {
  std::array<bool, 3> translate{};
  std::array<bool, 3> rotate{};
  std::array<bool, 3> scale{};
  /// The world point that the translate channels place. If one is locked, it becomes the pivot.
  Vec3 origin;
  /// In the world: the way that each translate channel moves it, and what each rotate channel turns it about.
  /// With a rotate channel locked, a turn is about whichever free one is nearest, and nothing tilts.
  std::array<Vec3, 3> translate_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<Vec3, 3> rotate_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

struct GrabOptions {
  /// The world point that rotation and scale are about. By default the centre of the selection's box.
  std::optional<Vec3> pivot;
  /// One or two directions: the selection stays on that line or plane.
  std::vector<Vec3> within;
  /// While turning or growing, the selection shifts as little as it must to make room.
  bool give_way = true;
  /// While moving, contacts may turn the selection, as they would a thing held loosely.
  bool tilt = false;
  /// How deep the selection may bed into whatever is beneath it.
  double sink = 0;
  Snap snap;
  /// Objects that are no obstacle.
  std::vector<ObjectId> ignore;
  /// One for each transform of the selection that has locked channels.
  std::vector<Locks> locks{};
  /// Objects that the selection shoves along, in chains, until something fixed stops them. They slide
  /// without turning. Those that are also grabbed or ignored are left out.
  std::vector<ObjectId> push{};
  /// More of the same, in groups that each move as one. No object may be in two.
  std::vector<std::vector<ObjectId>> push_groups{};
  /// Seconds after which an event returns, unfinished, at a safe pose. Zero is no limit; 0.008 suits a
  /// viewport. Repeating the event goes on, to the very pose that it would have reached in one go.
  /// It covers the grab and all the work of an event, except for the source of a mesh on demand. A drag with
  /// a budget has a thread of its own, which runs only while a call waits for it.
  double time_budget = 0;
  /// Keeps what Drag::recording() needs.
  bool record = false;
  /// What rests on the objects comes along as part of the selection. restingOn() says what that is.
  bool carry = false;
  /// More objects that come along, such as those that a host found with restingOn(). Like those that `carry`
  /// finds, they are no part of the base that place() seats.
  std::vector<ObjectId> load{};
};

enum class Status {
  kReached,     ///< The selection has the wanted pose.
  kBlocked,     ///< It is as near as its contacts allow.
  kUnfinished,  ///< The event ran out of time or steps at a safe pose; repeat it to go on.
};

struct Contact {
  ObjectId object = 0;  ///< The obstacle.
  Vec3 point;           ///< On the obstacle.
  Vec3 normal;          ///< Of unit length, pointing at the selection.
};

struct DragResult {
  Status status = Status::kReached;
  /// What holds the selection back, which is nothing if the pose was reached. After place(), it is all that
  /// the selection sits on or against, and is empty only if no seat was found.
  std::vector<Contact> contacts;
  /// The obstacles among the contacts, ascending.
  std::vector<ObjectId> touched;
  /// Every object that the drag has shoved so far, in this event or an earlier one, ascending.
  std::vector<ObjectId> pushed{};
  /// What comes along because of `carry` or `load`, ascending.
  std::vector<ObjectId> carried{};
  /// Those of `touched` that oppose what is left of a blocked event, the most opposed first. A floor that the
  /// selection only slides along is not among them.
  std::vector<ObjectId> blockers{};
  /// True if the event is blocked because the solver gave up, and not because a contact holds it.
  bool gave_up = false;
  /// The three totals as far as they have really got. The angle is about the axis of the last turn.
  Vec3 offset{};
  double angle = 0;
  Vec3 factors{1, 1, 1};
};

/// One gesture, from press to release, on objects that move as one.
///
/// A drag holds three totals since the grab, and each call replaces its own. The wanted pose is
/// T(offset) T(pivot) R S T(-pivot) M, with M the matrix at the grab. Each call moves the selection
/// from where it is toward that pose and writes the result to the scene. With `through`, that one call
/// ignores collisions. A scene has one open drag at a time.
class Drag {
 public:
  Drag(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options = {});
  Drag(const Drag&) = delete;
  Drag& operator=(const Drag&) = delete;
  Drag(Drag&&) = delete;
  Drag& operator=(Drag&&) = delete;
  /// Finishes the drag, or cancels it if an exception is unwinding the stack.
  ~Drag();

  DragResult move(Vec3 offset, bool through = false);
  /// About one axis the angle is unwrapped; when the axis changes, the turn is the shortest.
  DragResult rotate(Vec3 axis, double angle, bool through = false);
  /// Factors from 1e-6 to 1e6, along the first object's own axes.
  DragResult scale(Vec3 factors, bool through = false);
  DragResult scale(double factor, bool through = false) { return scale({factor, factor, factor}, through); }

  /// Hops over whatever lies between, and seats the selection on the first surface that the ray meets. The
  /// middle of its base goes to the hit point, or as near as it can be while it is clear and touching. Its up
  /// is the scene's up as of the grab; `align` turns that to the surface's normal, and `spin` is a total
  /// angle about it. The event is kReached if it sits on the hit point. If the ray meets nothing, or there is
  /// no room near the hit, it stays where it is.
  ///
  /// This replaces the totals for offset and turn, so move(result.offset + more) slides on from the seat. It
  /// pushes nothing. A selection that is kept to a line or a plane slides toward the point and does not hop.
  DragResult place(Vec3 origin, Vec3 direction, bool align = false, double spin = 0);

  /// For the events that follow: a host's snap key may be pressed in mid-drag.
  void setSnap(const Snap& snap);

  /// For the events that follow: on release, a host sets zero and repeats an unfinished event.
  void setTimeBudget(double seconds);

  /// The gesture so far, as the bytes of a `.jostle` file for replay(). It holds the meshes that the
  /// selection came near, and no others. Needs GrabOptions::record; works after the drag has ended too.
  [[nodiscard]] std::vector<std::uint8_t> recording() const;

  /// Ends the drag and puts everything back, pushed objects too, bit for bit.
  void cancel();
  /// Ends the drag and leaves everything where it is. Does nothing if it has ended.
  void finish();
  [[nodiscard]] bool isOpen() const;

 private:
  std::shared_ptr<DragSession> session_;
  int exceptions_at_grab_;
};

/// Lowers each object straight down until it touches, lowest first, keeping its orientation. With
/// `together` they fall as one, as a parent and its children should. Returns those that landed, in the
/// order given; one with nothing beneath it, or with no triangles, stays where it is. A drop that fails or is
/// cancelled changes nothing. Each beds into the ground by the share `bed` of its own size, from 0 to 0.5.
std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together = false,
                           const Progress& progress = {}, double bed = 0,
                           Reasons<ObjectId>* reasons = nullptr);

/// Drops several groups, each of which falls as one, and returns the indices of those that landed. No object
/// may be in two groups.
std::vector<std::size_t> dropGroups(Scene& scene, std::span<const std::vector<ObjectId>> groups,
                                    const Progress& progress = {}, double bed = 0,
                                    Reasons<std::size_t>* reasons = nullptr);

}  // namespace jostle
