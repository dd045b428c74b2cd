// The audit, the faults that are meant, repairs, and the Fixed set.
#include "core/auditing.h"

#include "core/actions.h"
#include "core/instancer.h"
#include "core/meant.h"
#include "core/prop_index.h"
#include "fake_view.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class MayaAudit : public ::testing::Test, public ToolRig {
 protected:
  MayaAudit() { host.addFloor(); }

  void plantFaults() {
    host.add("|crate", {0, 0.5002, 0});
    host.add("|crate2", {0, 0.5002, 0});
    host.add("|lamp", {5, 3, 0});
    host.add("|rock", {20, 2.5002, 0}, {5, 5, 5});
    host.add("|rock_gem", {20, 2.5, 0.5}, {0.5, 0.5, 0.5});
    host.add("|table", {10, 0.3, 0});
    host.add("|table_pot", {10, 1.0502, 0}, {0.5, 0.5, 0.5});
  }
  std::vector<std::string> faults(bool list_meant = false) {
    std::vector<std::string> lines;
    for (const NamedFinding& one : auditScene(host, options, list_meant))
      lines.push_back(one.prop + ' ' + jostle::nameOf(one.kind) + (one.is_meant ? " meant" : ""));
    return lines;
  }
  std::vector<Path> mend(const std::optional<std::vector<Path>>& paths = {}) {
    return repairScene(host, paths, options, edit = {});
  }
  void mark(const Path& prop, Fault kind, bool is_meant = true) {
    markAsMeant(host, {&prop, 1}, kind, is_meant, edit = {});
  }

  Edit edit;
};

TEST_F(MayaAudit, EachKindIsFoundAndMendedInOneEdit) {
  plantFaults();
  const auto before = host.state();
  EXPECT_THAT(faults(), ElementsAre("|crate2 twin", "|lamp floating", "|rock_gem inside", "|table crossing"));
  EXPECT_THAT(mend({{"|lamp"}}), ElementsAre("|lamp"));
  EXPECT_THAT(faults(), ::testing::SizeIs(3));
  edit.undo();
  EXPECT_THAT(mend(), ::testing::SizeIs(4));
  EXPECT_FALSE(host.nodes.contains("|crate2"));
  for (const char* prop : {"|lamp", "|rock_gem", "|table", "|table_pot"}) {
    EXPECT_GT(host.seatGap(prop), 0) << prop;
    EXPECT_LT(host.seatGap(prop), 5e-3) << prop;
  }
  EXPECT_NEAR(host.values("|table_pot")[1], 1.25, 5e-3);
  edit.undo();
  EXPECT_EQ(host.state(), before);
}

TEST_F(MayaAudit, AmountsAreInTheArtistsUnit) {
  host.add("|adrift", {500, 3, 0});
  host.add("|lamp", {5, 50.5, 0});
  const std::vector<std::string> words = toWords(auditScene(host, options), {100, "m"});
  ASSERT_THAT(words, ElementsAre("|adrift", "floating", "inf", "", "", "|lamp", "floating", ::testing::_,
                                 "|floor", ""));
  EXPECT_NEAR(std::stod(words[7]), 0.5, 1e-4);
}

TEST_F(MayaAudit, WhatIsMeantIsStoredWithItsVersionAndIsNeitherListedNorMended) {
  host.add("|lamp", {5, 3, 0});
  mark("|lamp", Fault::kFloating);
  EXPECT_EQ(host.meant.at("|lamp"), "1\nfloating\t");
  EXPECT_THAT(faults(), IsEmpty());
  EXPECT_THAT(faults(true), ElementsAre("|lamp floating meant"));
  EXPECT_THAT(mend(), IsEmpty());
  mark("|lamp", Fault::kFloating, false);
  EXPECT_THAT(faults(true), ElementsAre("|lamp floating"));
  mark("|stage|shape,/Set/Lamp", Fault::kTwin);
  mark("|rocks|[7]", Fault::kInside);
  EXPECT_EQ(host.meant.at("|stage|shape"), "1\ntwin\t,/Set/Lamp");
  EXPECT_EQ(readMarks(host),
            (Marks{{"|stage|shape,/Set/Lamp", Fault::kTwin}, {"|rocks|[7]", Fault::kInside}}));
  host.meant["|lamp"] = "2\nfloating";
  EXPECT_THAT(refusalOf([&] { faults(); }), HasSubstr("newer Jostle"));
}

TEST_F(MayaAudit, AGroupIsOnePropIfItIsInTheWholeSetOrItsPartsAreInstanced) {
  host.add("|chair", {}).has_cube = false;
  host.add("|chair|leg", {0, 2, 0}, {0.5, 1, 0.5});
  host.add("|chair|seat", {0, 2.8, 0});
  EXPECT_THAT(faults(), ::testing::SizeIs(2));
  host.sets[kWholeSet] = {"|chair"};
  EXPECT_THAT(faults(), ElementsAre("|chair floating"));
  host.sets.clear();
  for (const char* part : {"|chair|leg", "|chair|seat"}) host.nodes.at(part).rules.aliases = {"|elsewhere"};
  EXPECT_THAT(mend(), ElementsAre("|chair"));
  EXPECT_NEAR(host.values("|chair")[1], -1.5, 2e-3);
}

TEST_F(MayaAudit, ALockedPropIsLeftWithItsReason) {
  host.add("|lamp", {5, 3, 0}).rules.locked[1] = true;
  EXPECT_THAT(mend(), IsEmpty());
  EXPECT_THAT(host.warnings, ElementsAre(std::string("\"lamp\" ") + describe(Reason::kLocked)));
}

/// Each prim is an asset with one cube beneath it, and takes whole matrices.
class HostWithPrims : public FakeHost {
 public:
  std::map<Path, Matrix4> prims;

  std::vector<Shape> shapes() override {
    std::vector<Shape> all = FakeHost::shapes();
    for (const auto& prim : prims) all.push_back({prim.first + "/mesh", prim.second, cube(), prim.first});
    return all;
  }
  Path assetOf(const Path& shape) override { return Path(maya::parentOf(shape)); }
  bool isEditable(const Path& /*path*/) override { return true; }
  std::shared_ptr<Object> open(const Path& path) override {
    return isPrim(path) ? std::make_shared<Prim>(path, prims.at(path)) : FakeHost::open(path);
  }

 private:
  class Prim : public Object {
   public:
    Prim(const Path& path, Matrix4& world) : world_(world) {
      node_.path = path;
      node_.world = world;
    }
    [[nodiscard]] const Node& node() const override { return node_; }
    void write(const Values& values) override { world_ = toMatrix(values); }
    void restore() override { world_ = node_.world; }

   private:
    Matrix4& world_;
    Node node_;
  };
};

TEST(MayaAuditOfPrims, AFloaterIsDroppedAndATwinIsOnlyNamed) {
  HostWithPrims host;
  host.addFloor();
  const Matrix4 on_the_floor = translation({0, 0.5002, 0});
  host.prims = {{"|s|shape,/A", on_the_floor},
                {"|s|shape,/B", on_the_floor},
                {"|s|shape,/Lamp", translation({5, 3, 0})}};
  Edit edit;
  EXPECT_THAT(repairScene(host, std::nullopt, {}, edit), ElementsAre("|s|shape,/Lamp"));
  EXPECT_NEAR(host.prims.at("|s|shape,/Lamp")[1][3], 0.5, 2e-3);
  EXPECT_THAT(host.warnings, ElementsAre("\"/B\" is a USD prim, which Jostle cannot remove"));
  edit.undo();
  EXPECT_EQ(host.prims.at("|s|shape,/Lamp")[1][3], 3);
}

TEST_F(MayaAudit, OfTwinsOnlyTheCopyIsSelected) {
  plantFaults();
  EXPECT_THAT(offenders(host, options), ::testing::IsSupersetOf({"|crate2|shape", "|table|shape"}));
  EXPECT_THAT(offenders(host, options), ::testing::Not(::testing::Contains("|crate|shape")));
}

TEST_F(MayaAudit, NothingMovesOrRemovesAMemberOfTheFixedSet) {
  host.add("|room", {}).has_cube = false;
  host.add("|room|shelf", {0, 3, 0});
  host.add("|table", {9, 0.5002, 0});
  host.add("|vase", {9, 1.5004, 0});
  host.sets[kFixedSet] = {"|floor", "|room|shelf", "|vase"};
  host.sets["jostlePush"] = {"|room|shelf"};
  const auto before = host.state();
  EXPECT_THAT(faults(), IsEmpty());
  EXPECT_THAT(propsRestingOn(host, std::vector<Path>{"|table"}, options), IsEmpty());
  for (const char* path : {"|room|shelf", "|room"}) {
    const std::vector<Path> chosen{path};
    Workspace workspace(host, chosen, options);
    EXPECT_THAT(perform(Action::kDrop, host, workspace, options), IsEmpty());
    EXPECT_THAT(host.warnings.back(), HasSubstr("Fixed set"));
    EXPECT_THAT(refusalOf([&] { Gesture(host, chosen, Tool::kMove, options, {}).play({}); }),
                HasSubstr("Fixed set"));
    EXPECT_THAT(refusalOf([&] { toInstancer(host, chosen, edit); }), HasSubstr("Fixed set"));
    EXPECT_THAT(refusalOf([&] { replayed(host, {.deletions = chosen}); }), HasSubstr("Fixed set"));
  }
  std::vector<Path> made;
  EXPECT_THAT(refusalOf([&] {
                swapForLead(host, std::vector<Path>{"|vase", "|table"}, options, made);
              }),
              HasSubstr("Fixed set"));
  choose(Tool::kPlace);
  tool.press(over(0, 0));
  EXPECT_FALSE(tool.hasMouse());
  EXPECT_EQ(host.state(), before);

  host.add("|ram", {-3, 3, 0});
  Gesture ram(host, std::vector<Path>{"|ram"}, Tool::kMove, options, {});
  ram.play({.offset = {5, 0, 0}});
  EXPECT_NEAR(host.values("|ram")[0], -1, 2e-3);
}

TEST_F(MayaAudit, SettleOnReleaseDoesNotBed) {
  host.add("|plate", {0, 3, 0});
  options.settle = true;
  options.scatter.settle.bed = 0.3;
  select({"|plate"});
  choose(Tool::kMove);
  dragHandleBy({1, 0, 0});
  EXPECT_THAT(host.gap("|plate"), Touches());
}

}  // namespace
}  // namespace jostle::maya
