// The engine's drag on some of a workspace's objects, with Maya's locks, limits and snapping.
#pragma once

#include "core/handle.h"
#include "core/workspace.h"

namespace jostle::maya {

/// Which of the engine's calls a tool makes for a wish.
EventKind kindOf(Tool tool, const Wish& wish);

struct Solved {
  DragResult result;
  /// Names the channel whose limit cut the wish short, if one did.
  std::string limit{};
  /// The whole turn or scaling was made, though the selection had to shift to make room.
  bool only_gave_way = false;

  [[nodiscard]] bool fellShort() const { return result.status == Status::kBlocked && !only_gave_way; }
};

/// Ends its drag when it goes, and leaves the engine's scene as it then is.
class Solver {
 public:
  virtual ~Solver() = default;
  virtual Solved solve(const Wish& wish) = 0;
  /// False while the scene holds a wish for only some of the objects, which is not worth showing.
  [[nodiscard]] virtual bool isWhole() const { return true; }
  /// Puts the engine's scene back as it was at the grab.
  virtual void cancel() = 0;
  virtual void setTimeBudget(double seconds) = 0;
  [[nodiscard]] virtual std::vector<std::uint8_t> recording() const = 0;
};

/// Some objects and their load, which move as one.
class Grab : public Solver {
 public:
  /// With no pivot, it is the centre of the objects' box.
  Grab(Workspace& workspace, std::vector<const Held*> objects, std::span<const Held* const> load, Tool tool,
       const Options& options, std::optional<Vec3> pivot, const std::vector<Vec3>& within = {});

  Solved solve(const Wish& wish) override;
  void cancel() override { drag_->cancel(); }
  void setTimeBudget(double seconds) override { drag_->setTimeBudget(seconds); }
  [[nodiscard]] std::vector<std::uint8_t> recording() const override { return drag_->recording(); }

 private:
  [[nodiscard]] Snap snapFor(const Wish& wish) const;

  Tool tool_;
  Vec3 up_;
  Snap own_snap_;
  /// The objects, and then their load.
  std::vector<const Held*> moving_;
  std::optional<Drag> drag_;
};

std::vector<const Held*> pointersTo(std::span<const Held> held);

}  // namespace jostle::maya
