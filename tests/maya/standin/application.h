// The stand-in's application: its settings, callbacks, MEL, undo queue, files and the plug-in.
#pragma once

#include <maya/MAngle.h>
#include <maya/MDistance.h>
#include <maya/MMessage.h>
#include <maya/MSyntax.h>
#include <maya/MTime.h>

#include <any>
#include <array>
#include <stdexcept>
#include <typeindex>
#include <variant>

#include "standin/scene.h"

namespace standin {

/// What the reference leaves open. The plug-in must be right either way. The defaults are our best guesses.
struct Unknowns {
  bool handle_value_lags = false;
  bool handle_value_needs_plug = false;
  bool handle_adds_undo = false;
  bool handle_keeps_value = false;
  bool middle_button_reaches_context = false;
  bool context_hears_handle_drag = false;
  bool timer_runs_in_drag = true;
  bool feedback_drawn_in_drag = true;
  bool prims_change_active_list = false;
  bool exclusive_matrix_has_offset = false;
  bool api_write_auto_keys = false;
  bool progress_bar_redraws = false;
  bool maya_deletes_ui_first = false;
  bool dirty_messages_in_playback = false;
};

using Words = std::vector<std::string>;

// Undo: undo.cpp

struct Step {
  std::function<void()> undo, redo;
};
using Steps = std::vector<Step>;

/// While one lives, edits note their steps in the list. With null they note none.
class Recording {
 public:
  explicit Recording(Steps* steps);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

 private:
  Steps* outer_;
};

void record(Step step);
void undoAll(const Steps& steps);
void redoAll(const Steps& steps);
/// Adds one entry to the undo queue, or adds to the chunk that is open.
void enqueue(Steps steps);
void openChunk();
void closeChunk();
/// Each returns false if there is nothing to do.
bool undo();
bool redo();
void flushUndo();

// Callbacks: api_messages.cpp

/// What a callback may be told. Each kind of event fills in only its own part.
struct Message {
  Node* node = nullptr;
  Plug plug{}, other{};
  bool made = false;
  Path path{};
};

struct Listener {
  std::string event;
  std::function<void(const Message&)> call;
  /// If this is set, only messages about that node are passed on.
  Node* node = nullptr;
};

MCallbackId listen(Listener listener, MStatus* status = nullptr);
/// The events are "timer", "activeList", "timeChange", "connection", "curveEdited", "nodeAdded",
/// "nodeRemoved", "preRemoval", "attributeSet", "dirty", "worldMatrix", "childAdded", "childRemoved", those
/// of the scene, such as "beforeNew" and "mayaExiting", and those of MEventMessage by their own names.
void fire(const std::string& event, const Message& message = {});

// MEL: mel.cpp

/// A command failed. This never passes through the plug-in's code.
struct MelError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Word {
  std::string text;
  bool quoted = false;
  [[nodiscard]] bool isFlag() const;
};

/// A command's arguments. It takes what it knows, and the stand-in refuses a line with anything left over.
struct Line {
  std::vector<Word> words;
  bool flag(const std::string& name);
  std::optional<std::string> value(const std::string& flag_name);
  /// Takes all that is not a flag, so ask for the flags' values first.
  Words objects();
};

/// Results are words. A number is written with `toWord`.
using MelCommand = std::function<Words(Line&)>;
std::string toWord(double value);

/// A static `Mel` in any file adds a command. A test can replace one in `maya().mel`.
struct Mel {
  Mel(const std::string& name, MelCommand command);
};
std::map<std::string, MelCommand>& melCommands();

/// Runs commands that are separated by semicolons, in the current Recording. Throws MelError.
Words execute(const std::string& source);
/// Runs a line as the user would, as one entry of the undo queue. Throws MelError.
Words run(const std::string& source);

// Commands' syntax: api_arguments.cpp

struct Flag {
  /// Without their dashes.
  std::string name, brief;
  std::vector<MSyntax::MArgType> types;
  bool multi = false;
};

struct Syntax {
  std::vector<Flag> flags;
  std::vector<MSyntax::MArgType> arguments;
  bool takes_objects = false, edits = false, queries = false;
  unsigned least_objects = 0;
  /// Takes either name, with or without the dash.
  Flag* find(std::string name);
};

struct Command {
  void* (*create)() = nullptr;
  Syntax syntax{};
};

struct ContextCommand {
  void* (*create)() = nullptr;
  /// The name of its tool command, which is among the commands.
  std::string tool_command;
};

/// Runs a plug-in's command, in the current Recording. Throws MelError.
Words runCommand(Command& command, const std::vector<Word>& arguments);
/// Makes an instance of the context command, and asks it for its flags.
Syntax syntaxOf(const ContextCommand& command);

// The whole: application.cpp

struct Maya {
  Unknowns unknowns;
  bool batch = false, z_up = false, auto_key = false, playing = false, scrubbing = false;
  /// While a file is read or cleared, reading a plug is refused.
  bool file_busy = false;
  MDistance::Unit length_unit = MDistance::kCentimeters;
  MAngle::Unit angle_unit = MAngle::kDegrees;
  MTime::Unit time_unit = MTime::kFilm;
  /// In seconds.
  double time = 1.0 / 24, end_time = 48.0 / 24;
  std::map<std::string, std::variant<int, double, std::string>> option_vars;

  std::map<std::string, std::shared_ptr<NodeType>> types;
  std::vector<std::shared_ptr<Node>> nodes;
  Node* world = nullptr;
  std::vector<Item> selection;
  /// The set that Isolate Select shows, if it is on.
  std::string isolated_set;
  std::set<std::string> other_plugins;

  std::vector<Steps> undo_queue, redo_queue;
  int open_chunks = 0;
  Steps chunk;

  std::map<MCallbackId, Listener> listeners;
  std::map<std::string, MelCommand> mel;
  /// Every line of MEL that has been run, and the result of the plug-in's latest command.
  Words mel_lines, result;
  /// Answers Python, or throws MelError. Until a test sets it, Python is refused.
  std::function<std::string(const std::string&)> python;
  std::vector<std::function<void()>> idle_tasks;
  Words errors, warnings, infos;

  /// How many progress bars are up, and what they have shown.
  int progress_bars = 0;
  std::vector<int> progress;
  /// Is asked whether Escape has been pressed, and may do whatever Maya might do meanwhile.
  std::function<bool()> interrupts;

  void* library = nullptr;
  std::map<std::string, Command> commands;
  std::map<std::string, ContextCommand> context_commands;
  /// What makes each of the plug-in's types of data, by its id.
  std::map<unsigned, void* (*)()> data_types;
  std::map<std::string, MHWRender::MPxDrawOverride* (*)(const MObject&)> draw_overrides;
  std::string create_ui, delete_ui;
  /// A name whose registration fails, as it does when another plug-in has it.
  std::string taken_name;

  /// State that another file adds. It is made on first use, and goes at `restart`.
  template <class State>
  State& part() {
    std::any& slot = parts[typeid(State)];
    if (!slot.has_value()) slot = std::make_shared<State>();
    return *std::any_cast<std::shared_ptr<State>&>(slot);
  }
  std::map<std::type_index, std::any> parts;
};

Maya& maya();
/// A fresh Maya with an empty scene, on the calling thread. The plug-in must not be loaded.
void restart(const Unknowns& unknowns = {});

/// Refuses a call from another thread or from inside `compute`.
void requireMainThread(const std::string& what);
/// Refuses a call from `compute` unless its node has asked to run alone.
void requireNoOtherThread(const std::string& what);
/// Counts calls by name, from any thread. Each `compute` is counted as "compute ATTRIBUTE".
void countCall(const std::string& what);
int calls(const std::string& what);

/// Runs what waits for Maya to be idle, and then each timer once.
void idle();
/// Evaluates every connected output of the plug-in's nodes, as drawing the scene does.
void redraw();
void newScene();
/// `build` stands for the file's contents.
void openScene(const std::function<void()>& build);

// The plug-in: api_plugin.cpp

MStatus loadPlugin(const std::string& file);
/// Empties the scene first. It refuses a plug-in that leaves anything behind.
MStatus unloadPlugin();
/// What is still registered, listening or shown.
Words leftovers();

// Drawing: api_drawing.cpp

struct Label {
  MVector point;
  std::string text;
};
/// Draws a locator twice through its draw override, and returns the text of the second time.
std::vector<Label> drawLocator(const Path& path);

}  // namespace standin
