#include "geometry/obb_tree.h"

#include "base/executor.h"
#include "base/safepoint.h"
#include "geometry/obb_branch_build.h"
#include "geometry/obb_split.h"

namespace jostle {
namespace {

/// A branch of up to this many triangles is built whole, with no safepoint. That takes about a millisecond.
constexpr std::uint32_t kWholeBranch = 4096;

/// A mesh of up to this many triangles gets all its branches when a walk first enters one. That takes about
/// one frame on one core, and spares a drag over it a hitch at each branch. Larger ones would keep the user
/// waiting.
constexpr std::size_t kWholeMesh = 16 * std::size_t{kWholeBranch};

}  // namespace

ObbTree::ObbTree(std::span<const Vec3> points, std::span<const Corners> triangles)
    : points_(points),
      source_(triangles),
      triangles_(new Corners[triangles.size()]),
      final_blocks_(triangles.size() > kWholeBranch ? triangles.size() / kBlock + 1 : 0) {
  trunk_.count = static_cast<std::uint32_t>(triangles.size());
}

void ObbTree::buildRoot() {
  safepoint();
  trunk_.count > kWholeBranch ? buildTop(trunk_) : buildWhole(trunk_);
  rooted_.run([&] { root_ = &trunk_.nodes[trunk_.children ? 1 : 0]; });
}

std::span<Corners> ObbTree::runOf(const ObbBranch& branch) const {
  return {triangles_.get() + branch.first, branch.count};
}

std::span<const Corners> ObbTree::sourceOf(const ObbBranch& branch) const {
  return branch.parent == nullptr ? source_ : runOf(branch);
}

void ObbTree::build(ObbBranch& branch) const {
  if (size() <= kWholeMesh) return buildAll();
  if (branch.count > kWholeBranch) return buildTop(branch);
  // While one thread builds this branch, any that are idle build its neighbours. A mesh that is touched all
  // over is then built on every core, though it is walked on one.
  std::vector<ObbBranch*> jobs{&branch};
  for (ObbBranch& other : *branch.parent->children) {
    if (&other != &branch && other.count <= kWholeBranch && !other.built.isDone()) jobs.push_back(&other);
  }
  parallelFor(jobs.size(), [&](std::size_t k) {
    if (!branch.built.isDone()) buildWhole(*jobs[k]);
  });
}

void ObbTree::buildAll() const {
  std::vector<ObbBranch*> large{&trunk_};
  std::vector<ObbBranch*> small;
  for (std::size_t k = 0; k < large.size(); ++k) {
    buildTop(*large[k]);
    for (ObbBranch& child : *large[k]->children)
      (child.count > kWholeBranch ? large : small).push_back(&child);
  }
  parallelFor(small.size(), [&](std::size_t k) { buildWhole(*small[k]); });
}

void ObbTree::buildWhole(ObbBranch& branch) const {
  branch.built.run([&] {
    branch.nodes =
        buildObbBranch(points_, sourceOf(branch), runOf(branch), branch.first, branch.parent == nullptr);
    built_size_ += branch.count;
    if (final_blocks_.empty()) return;
    for (std::uint32_t k = (branch.first + kBlock - 1) / kBlock; k < (branch.first + branch.count) / kBlock;
         ++k)
      final_blocks_[k].store(true, std::memory_order_release);
  });
}

void ObbTree::buildTop(ObbBranch& branch) const {
  std::unique_lock lock(branch.mutex);
  if (branch.built.isDone()) return;
  if (!branch.split) branch.split = std::make_shared<ObbSplit>(points_, sourceOf(branch), runOf(branch));
  const std::shared_ptr<ObbSplit> split = branch.split;
  lock.unlock();

  split->finish();

  branch.built.run([&] {
    branch.children = std::make_unique<std::array<ObbBranch, kWidth>>();
    branch.nodes = std::vector<ObbNode>(branch.parent == nullptr ? 2 : 1);
    std::uint32_t first = branch.first;
    for (int k = 0; k < kWidth; ++k) {
      ObbBranch& child = (*branch.children)[k];
      child.first = first;
      child.count = split->countOf(k);
      child.parent = &branch;
      first += child.count;
      addChild(branch.nodes[0], Child(child), split->boxOf(k));
    }
    if (branch.parent == nullptr) addChild(branch.nodes[1], Child(branch.nodes[0]), split->wholeBox());
  });
  lock.lock();
  branch.split.reset();
}

void ObbTree::buildDownTo(std::uint32_t index) const {
  for (ObbBranch* branch = &trunk_; branch->children;) {
    branch = branch->children->data();
    while (index >= branch->first + branch->count) ++branch;
    if (!branch->built.isDone()) build(*branch);
  }
}

}  // namespace jostle
