// Plays Maya's events to the tools in random orders. The judge is a record of what the scene was at each undo
// step, kept apart from the tool.
#include "fake_view.h"
#include "support/effort.h"

namespace jostle::maya {
namespace {

class RandomArtist : public ToolRig {
 public:
  explicit RandomArtist(unsigned seed) : dice_(seed) {
    view.habits = {(seed & 1U) != 0, (seed & 2U) != 0, (seed & 4U) != 0};
    options.object_axes = dice_.chance(0.3);
    options.each_pivot = dice_.chance(0.3);
    view.during_progress = [this] { tool.idle(); };
    newFile();
    choose(static_cast<Tool>(seed / 8 % 5));
  }

  int steps_made = 0, cancels = 0, prompt_presses = 0;

  void act() {
    const double roll = dice_.between(0, 100);
    const std::size_t steps = view.steps.size();
    try {
      if (roll < 62) {
        button_ == Button::kUp ? press() : roll < 42 ? drag() : release();
      } else if (roll < 76) {
        tool.idle();
      } else if (roll < 83) {
        cancels += isLive() ? 1 : 0;
        tool.escape();
        is_cancelled_ = true;
      } else if (roll < 89) {
        select(dice_.chance(0.1)   ? std::vector<Path>{}
               : dice_.chance(0.3) ? std::vector<Path>{"|a", "|b"}
                                   : std::vector<Path>{dice_.chance(0.5) ? "|a" : "|b"});
      } else if (roll < 92) {
        view.keys = {.control = dice_.chance(0.3), .shift = dice_.chance(0.4)};
      } else if (roll < 96) {
        undoSomething();
      } else if (roll < 97) {
        newFile();
      } else {
        button_ = Button::kUp;
        choose(static_cast<Tool>(dice_.between(0, 5)));
      }
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::AnyOf(::testing::StrEq("select the props to pour"),
                                                 ::testing::EndsWith("has no props")));
      is_cancelled_ = true;
    }
    if (view.steps.size() > steps) {
      ASSERT_EQ(view.steps.size(), steps + 1) << "one event made two undo steps";
      ASSERT_TRUE(std::exchange(may_step_, false)) << "an undo step came from no release";
      scenes_.push_back(host.state());
      ++steps_made;
    }
    may_step_ = false;
    if (!isLive()) {
      ASSERT_EQ(host.state(), scenes_.back()) << "a change is in no undo step";
    }
  }

  /// Once the artist lets go, the handle comes to stand at the selection, and the tool falls silent.
  void finish() {
    tool.escape();
    is_cancelled_ = true;
    if (button_ != Button::kUp) release();
    rest();
    EXPECT_FALSE(view.step_is_open);
    const std::vector<Path> selection = view.selected().paths;
    ASSERT_EQ(view.handle.has_value(), hasHandle(tool.tool()) && !selection.empty());
    if (view.handle) {
      EXPECT_LT(length(column(view.handle->frame, 3) - column(host.world(selection.back()), 3)), 1e-9);
    }
    const int questions = view.questions;
    rest();
    EXPECT_EQ(view.questions, questions);
    while (!view.steps.empty()) undoOwnStep();
  }

 private:
  enum class Button { kUp, kOnHandle, kInView };

  [[nodiscard]] bool isLive() const { return button_ != Button::kUp && !is_cancelled_; }

  void press() {
    is_cancelled_ = has_dragged_ = false;
    if (view.handle && dice_.chance(0.7)) {
      button_ = Button::kOnHandle;
      held_ = view.selected().paths;
      prompt_presses += view.step_is_open ? 1 : 0;
      pressHandle();
      if (dice_.chance(0.3)) tool.press(over(0, 0));  // Maya may tell the tool too
      return;
    }
    button_ = Button::kInView;
    const Vec3 prop = column(host.world("|a"), 3);
    tool.press(over(prop.x, prop.z, dice_.chance(0.4)));
  }

  /// Upward and outward, where there is always room, so each drag must change the scene.
  void drag() {
    if (button_ == Button::kInView) {
      const Vec3 point = dice_.vector(-8, 8);
      tool.drag(over(point.x, point.z));
      return;
    }
    const Tool kind = view.handle.value().tool;
    const double amount = dice_.between(0.05, 0.2);
    has_dragged_ = true;
    dragHandle(kind == Tool::kScale ? Vec3{1, 1, 1} * (1 - amount) : Vec3{0, amount, 0});
  }

  void release() {
    may_step_ = !is_cancelled_;
    if (std::exchange(button_, Button::kUp) == Button::kInView) {
      tool.release();
      return;
    }
    const std::size_t steps = view.steps.size(), messages = host.messages.size();
    releaseHandle();
    const bool was_blocked = host.messages.size() > messages;
    if (may_step_ && has_dragged_ && !held_.empty() && !was_blocked) {
      EXPECT_EQ(view.steps.size(), steps + 1) << "a press was swallowed";
    }
  }

  void undoOwnStep() {
    undo();
    scenes_.pop_back();
    ASSERT_EQ(host.state(), scenes_.back());
  }

  /// One of Jostle's steps, or one of Maya's own, of which the tool hears only afterwards.
  void undoSomething() {
    is_cancelled_ = true;
    if (!view.steps.empty()) {
      undoOwnStep();
      return;
    }
    scenes_.back().at("|a")[kTranslateX + 1] = host.values("|a")[kTranslateX + 1] = dice_.between(3, 4);
    tool.undone();
    tool.idle();
  }

  void newFile() {
    tool.interrupt();
    history.clear();
    is_cancelled_ = true;
    if (button_ == Button::kOnHandle) button_ = Button::kUp;
    view.handle_is_held = false;
    if (std::exchange(view.handle, {})) tool.handleGone();
    view.is_reading = true;
    view.steps.clear();
    host.nodes.clear();
    tool.idle();
    host.addFloor();
    host.add("|a", {0, 3, 0});
    host.add("|b", {4, 3, 0});
    view.is_reading = false;
    select({"|a"});
    scenes_ = {host.state()};
  }

  reference::Dice dice_;
  Button button_ = Button::kUp;
  bool is_cancelled_ = false, has_dragged_ = false, may_step_ = false;
  std::vector<Path> held_;
  /// The scene before any undo step, and then after each.
  std::vector<std::map<Path, Values>> scenes_;
};

TEST(MayaToolOrder, AnyOrderOfEventsKeepsTheHandleThePressesAndTheUndoSteps) {
  int steps = 0, cancels = 0, prompt_presses = 0;
  for (int seed = 0; seed < testing::seeds(40); ++seed) {
    SCOPED_TRACE(seed);
    RandomArtist artist(static_cast<unsigned>(seed));
    for (int k = 0; k < 150 && !HasFailure(); ++k) artist.act();
    ASSERT_FALSE(HasFailure());
    artist.finish();
    steps += artist.steps_made;
    cancels += artist.cancels;
    prompt_presses += artist.prompt_presses;
  }
  EXPECT_GT(steps, 100);
  EXPECT_GT(cancels, 100);
  EXPECT_GT(prompt_presses, 50);
}

}  // namespace
}  // namespace jostle::maya
