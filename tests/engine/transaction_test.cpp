// A drop that fails or is cancelled changes nothing, and a broken promise stops a checked build.
#include "scene/transaction.h"

#include <gtest/gtest.h>

#include "jostle/drag.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

/// Three boxes hang in a row over a floor, at rising heights.
struct HangingBoxes {
  HangingBoxes() {
    scene.add(sheet(12));
    for (const double x : {1, 3, 5}) ids.push_back(scene.add(box(), placedAt({x, x, 0})));
  }

  [[nodiscard]] std::vector<double> heights() const {
    std::vector<double> found(ids.size());
    for (std::size_t k = 0; k < ids.size(); ++k) found[k] = scene.matrix(ids[k])[1][3];
    return found;
  }

  Scene scene;
  std::vector<ObjectId> ids;
};

TEST(Drop, ReportsRisingProgressAndChangesNothingWhereverItIsCancelled) {
  std::vector<double> shares;
  HangingBoxes whole;
  const auto listen = [&](double share) {
    shares.push_back(share);
    return true;
  };
  EXPECT_EQ(drop(whole.scene, whole.ids, false, listen), whole.ids);
  for (const double height : whole.heights()) EXPECT_NEAR(height, 0.5, 1e-3);
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  ASSERT_GT(shares.size(), 3U);
  EXPECT_EQ(shares.back(), 1);

  for (std::size_t allowed = 0; allowed < shares.size(); ++allowed) {
    HangingBoxes boxes;
    std::size_t calls = 0;
    EXPECT_THROW(drop(boxes.scene, boxes.ids, false, [&](double) { return calls++ < allowed; }), Cancelled);
    EXPECT_EQ(boxes.heights(), (std::vector<double>{1, 3, 5}));
  }
}

TEST(Drop, ChangesNothingWhenAMeshFailsToLoad) {
  HangingBoxes boxes;
  boxes.scene.add(
      Mesh::onDemand({4.5, 1, -1}, {6, 2, 1}, []() -> Mesh { throw std::runtime_error("gone"); }));
  EXPECT_THROW(drop(boxes.scene, boxes.ids), std::runtime_error);
  EXPECT_EQ(boxes.heights(), (std::vector<double>{1, 3, 5}));
}

TEST(Drop, RefusesAnIdInTwoGroups) {
  HangingBoxes boxes;
  EXPECT_THROW(dropGroups(boxes.scene, std::vector<Group>{{1, 2}, {3, 2}}), InputError);
  EXPECT_EQ(boxes.heights(), (std::vector<double>{1, 3, 5}));
}

TEST(Transaction, PutsBackWhatItRemovedUnlessItIsCommitted) {
  HangingBoxes boxes;
  {
    Transaction transaction(boxes.scene);
    transaction.place(boxes.ids[0], {{}, {9, 9, 9}});
    transaction.remove(boxes.ids[0]);
    EXPECT_FALSE(transaction.world().contains(boxes.ids[0]));
  }
  EXPECT_EQ(boxes.heights(), (std::vector<double>{1, 3, 5}));
  World& world = boxes.scene.state()->world;
  world.refresh();  // as every call does before it searches
  EXPECT_EQ(world.objectsIn({{1, 1, 0}, {1, 1, 0}}), std::vector{boxes.ids[0]});
}

#if defined(JOSTLE_ASSERTIONS) && defined(__linux__)
TEST(AssertionDeathTest, StopsATransactionThatRemovesAnObjectTwice) {
  HangingBoxes boxes;
  Transaction transaction(boxes.scene);
  transaction.remove(boxes.ids[0]);
  EXPECT_DEATH(transaction.remove(boxes.ids[0]), "assertion failed: contains");
}
#endif

}  // namespace
}  // namespace jostle::testing
