// The stand-in's tools: contexts, their handles, the view, and an artist's hand on the mouse and the keys.
//
// The one view looks straight down, with ten pixels to a centimetre.
#pragma once

#include <maya/MEvent.h>
#include <maya/MPxContext.h>
#include <maya/MPxContextCommand.h>

#include "standin/application.h"

namespace standin {

/// One of Maya's own handles, inside a plug-in's container.
struct Handle {
  enum Kind { kMove, kRotate, kScale };
  Kind kind = kMove;
  Node *container = nullptr, *child = nullptr;
  /// A point in the handle's own space, XYZ angles, or factors.
  MVector value{};
  /// The angles of a move or scale handle's axes, and where its space or its centre is.
  MVector orientation{}, origin{};
  bool is_shown = false, has_been_dragged = false;

  /// Where the artist sees it, and the angles of the axes that they see.
  [[nodiscard]] MVector place() const;
  [[nodiscard]] MVector axes() const { return kind == kRotate ? value : orientation; }
};

struct Context {
  std::unique_ptr<MPxContextCommand> command;
  std::unique_ptr<MPxContext> tool;
  std::string title{}, help{}, image{};
  bool highlights = false;
  int times_dirtied = 0;
};

/// What the latest redraw showed.
struct Drawn {
  Words messages;
  std::size_t triangles = 0, lines = 0;
};

struct Tools {
  std::map<std::string, Context> contexts;
  /// Null while one of Maya's own tools is the current one.
  Context* current = nullptr;
  std::optional<Handle> handle;
  int handles_made = 0;

  enum Held { kNothing, kHandle, kView } held = kNothing;
  MEvent::MouseButtonType button = MEvent::kLeftMouse;
  short x = 0, y = 0;
  bool shift = false, control = false;
  bool snaps_to_grid = false, snaps_to_points = false, step_snap = false;
  /// The mouse methods come without a draw manager.
  bool legacy_viewport = false;

  /// How many of the mouse's events, and of Escapes, the tool has left to Maya.
  int selecting_events = 0, aborts = 0;
  Drawn drawn;
  /// The lines that tool commands have written to the Script Editor.
  Words journal;
  std::string latest_undo_name;
};

inline Tools& tools() { return maya().part<Tools>(); }

// api_manipulators.cpp

/// Null if no handle is shown.
Handle* shownHandle();
void deleteHandle();
/// The XYZ angles of a rotation.
MVector anglesOf(const MMatrix& turn);

// api_view.cpp

void drawView();
/// Puts the mouse over a place in the world.
void pointAt(double x, double z);

// hand.cpp

void pressHandle(MEvent::MouseButtonType button = MEvent::kLeftMouse);
/// The total since the press, along the handle's own axes: centimetres, radians or factors.
void dragHandle(const MVector& change);
void pressAt(double x, double z, MEvent::MouseButtonType button = MEvent::kLeftMouse);
void hoverAt(double x, double z);
void dragTo(double x, double z);
/// Ends either kind of press.
void letGo();
void pressEscape();
void pressEnter();
/// An entry with no value is typed as a dot. Returns whether the tool took them.
bool typeValues(const std::vector<std::optional<double>>& values, bool absolute);
/// Lets some time pass, in which the timers run if they may.
void pause(int ticks = 4);

}  // namespace standin
