// Text, paths, options, the mesh cache and the link to USD.
#include "core/options.h"
#include "core/paths.h"
#include "core/text.h"
#include "core/usd_link.h"
#include "fake_host.h"

namespace jostle::maya {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(MayaText, ANameStaysTextInMelAndPython) {
  EXPECT_EQ(literal("a\"; delete `ls`; \\\n$b"), R"("a\"; delete `ls`; \\\n$b")");
  EXPECT_EQ(literal("|ns:caf\xc3\xa9"), "\"|ns:caf\xc3\xa9\"");
  EXPECT_THAT(refusalOf([] { literal(std::string("a\0b", 3)); }), HasSubstr("control character"));
}

TEST(MayaText, NumbersComeBackToTheBit) {
  reference::Dice dice(1);
  Values values{};
  for (int k = 0; k < 100; ++k) {
    for (double& value : values) value = dice.between(-1, 1) * std::pow(10, dice.between(-20, 15));
    ASSERT_EQ(valuesFromText(toText(values)), values);
  }
  EXPECT_EQ(toText(std::array{0.1, -2.0}), "0.1 -2");
  for (const char* bad : {"", "1 2 3", "1 2 3 4 5 6 7 8 9 10 11 nan", "1 2 3 4 5 6 7 8 9 10 11 12 13"}) {
    EXPECT_THAT(refusalOf([&] { valuesFromText(bad); }), HasSubstr("not twelve numbers"));
  }
}

TEST(MayaPaths, TheHierarchyRunsOnIntoAStage) {
  const std::vector<Path> paths{"|s|shape,/Set/Pawns/3", "|ab", "|s|shape,/Set/Pawns/31", "|a|b", "|a",
                                "|t|shape,/X",           "|t"};
  EXPECT_THAT(outermost(paths), ElementsAre(paths[0], "|ab", paths[2], "|a", "|t"));
  EXPECT_EQ(Subtrees(paths).find("|s|shape,/Set/Pawns/31/Body"), 2);
  EXPECT_FALSE(Subtrees(paths).holds("|s|shape,/Set"));
  EXPECT_EQ(nameOf(paths[0]) + nameOf("|a|ns:b"), R"("/Set/Pawns/3""ns:b")");
}

TEST(MayaOptions, FlagsAreAsMayaRequiresAndValuesAreChecked) {
  std::set<std::string> names{"e", "q", "h", "ex", "n", "ch", "m", "p", "o", "w", "a", "ax", "f", "c", "th"};
  for (const Option& option : allOptions()) {
    const std::string name = option.spec.name, brief = option.spec.aliases.maya_short;
    EXPECT_TRUE(names.insert(name).second && names.insert(brief).second) << name;
    EXPECT_TRUE(name.size() > 3 && !brief.empty() && brief.size() <= 3) << name;
    EXPECT_TRUE(option.get({}) == option.spec.initial) << name;
    if (option.spec.kind == ControlKind::kText || option.spec.kind == ControlKind::kSwitch) continue;
    Options options;
    option.set(options, toNumber(option.get(options)));
    EXPECT_THAT(refusalOf([&] { option.set(options, std::nan("")); }), HasSubstr(name));
    EXPECT_THAT(refusalOf([&] { option.set(options, -1.0); }),
                HasSubstr(name + " is -1, but must be from 0"));
  }
}

/// Users' scripts and preferences hold these. Options may be added, but none of these may change.
TEST(MayaOptions, ReleasedFlagsKeepTheirNamesDefaultsAndCommands) {
  constexpr unsigned kReleasedUses = kForDrags | kForSettling | kForPouring | kForLooking;
  std::vector<std::string> found;
  for (const Option& option : allOptions()) {
    const ControlValue value = option.get({});
    const auto* text = std::get_if<std::string>(&value);
    found.push_back(std::string(option.spec.name) + ' ' + option.spec.aliases.maya_short + ' ' +
                    (text != nullptr ? *text : toText(std::array{toNumber(value)})) + ' ' +
                    std::to_string(option.uses & kReleasedUses));
  }
  const std::vector<std::string> released{
      "giveWay gw 1 1",          "tilt tl 0 1",       "sink sk 0 1",        "snapOffset so 0 1",
      "snapAngle sa 0 1",        "snapFactor sf 0 1", "centerPivot cp 0 1", "ignoreSet is jostleIgnore 15",
      "pushSet ps jostlePush 1", "settle st 0 1",     "recordFolder rf  1", "friction fr 0.6 7",
      "upright ur 0 7",          "count cnt 60 4",    "radius rad 0 4",     "seed sd 1 4",
      "sizeVariation sv 0 4",    "confine cf 1 0",    "objectAxes oa 0 0",  "showContacts sc 1 0",
      "timeBudget tb 8 0",       "flow fl 3 0"};
  for (const std::string& one : released) EXPECT_THAT(found, ::testing::Contains(one));
}

TEST(MayaOptions, EachOptionIsItsOwnMember) {
  for (const Option& changed : allOptions()) {
    const ControlKind kind = changed.spec.kind;
    const ControlValue value = kind == ControlKind::kText     ? ControlValue(std::string("erase"))
                               : kind == ControlKind::kSwitch ? ControlValue(toNumber(changed.get({})) == 0)
                               : kind == ControlKind::kWhole  ? ControlValue(std::int64_t{7})
                                                              : ControlValue(0.25);
    Options options;
    changed.set(options, value);
    for (const Option& option : allOptions())
      EXPECT_TRUE(option.get(options) == (&option == &changed ? value : option.get({}))) << changed.spec.name;
  }
}

TEST(MayaMeshCache, AMeshIsKeptUntilAnyNumberOfItChanges) {
  MeshCache cache;
  std::vector<float> points(77, 1.0F);
  int reads = 0;
  const auto get = [&] {
    return cache.get(Fingerprint().add<float>(points), [&] {
      ++reads;
      return cube();
    });
  };
  const Mesh first = get();
  EXPECT_EQ(get(), first);
  for (float& point : points) {
    point = std::nextafter(point, 2.0F);
    EXPECT_NE(get(), first);
    point = 1;
  }
  EXPECT_EQ(get(), first);
  points.push_back(0);
  EXPECT_NE(get(), first);
  EXPECT_EQ(reads, 79);
  cache.clear();
  get();
  EXPECT_EQ(reads, 80);
}

TEST(MayaMeshCache, MirroringIsAChange) {
  std::set<std::uint64_t> prints;
  for (unsigned signs = 0; signs < 4096; ++signs) {
    std::vector<double> numbers(12);
    for (unsigned k = 0; k < 12; ++k) numbers[k] = (signs >> k & 1U) != 0 ? -1 : 1;
    prints.insert(Fingerprint().add<double>(numbers).value());
  }
  EXPECT_EQ(prints.size(), 4096);
}

TEST(MayaMeshCache, WhenFullItForgetsTheLeastRecentlyUsed) {
  MeshCache cache(24);
  const auto get = [&](double key) { return cache.get(Fingerprint().add(key), cube); };
  const Mesh one = get(1), two = get(2);
  get(1);
  get(3);
  EXPECT_EQ(get(1), one);
  EXPECT_NE(get(2), two);
}

// The same replies are checked against the Python end in test_bridge.py.
constexpr const char* kZero = "0000000000000000";
constexpr const char* kOne = "000000000000f03f";

std::string doubles(std::string_view digits) {
  std::string hex;
  for (const char digit : digits) hex += digit == '1' ? kOne : kZero;
  return hex;
}

class MayaUsdLink : public ::testing::Test {
 protected:
  std::map<std::string, std::string> replies{
      {R"("shapes")", "|s,/T\tabc\t" + doubles("100010001010000110") + "\t0.1"},
      {R"("mesh", "abc")",
       "0000000000000000000000000000803f0000000000000000000000000000803f00000000\t000000000100000002000000"},
      {R"("open", "|s,/T", "")", "0\t" + doubles("100010001010010")},
  };
  std::vector<std::string> calls;
  MeshCache cache;
  UsdLink link{[this](const std::string& call) { return replies[calls.emplace_back(call)]; }, cache};
};

TEST_F(MayaUsdLink, TrianglesCrossOnlyWhenNeededAndOnlyOnce) {
  const Shape shape = link.shapes().at(0);
  EXPECT_EQ(shape.path, "|s,/T");
  EXPECT_EQ(shape.asset, "0.1");
  EXPECT_EQ(shape.world, translation({0, 1, 0}));
  EXPECT_EQ(calls.size(), 1);
  EXPECT_EQ(shape.mesh.points()[2], (Vec3{0, 1, 0}));
  EXPECT_EQ(link.shapes().at(0).mesh.triangles()[0], (Corners{0, 1, 2}));
  EXPECT_EQ(calls.size(), 3);
}

TEST_F(MayaUsdLink, APrimIsWrittenRestoredAndClosed) {
  std::shared_ptr<Object> prim = link.open("|s,/T");
  EXPECT_EQ(prim->node().pivot, (Vec3{0, 1, 0}));
  prim->write(toValues(translation({2, 3, 4})));
  prim->restore();
  prim.reset();
  EXPECT_THAT(refusalOf([&] { link.open("|s,/T"); }), HasSubstr("do not match"));
  EXPECT_THAT(calls, ElementsAre(::testing::_, R"("write", "0", "1 0 0 0 1 0 0 0 1 2 3 4")",
                                 R"("restore", "0")", R"("open", "|s,/T", "0 ")"));
}

TEST_F(MayaUsdLink, AReplyOfAnotherFormIsRefused) {
  const std::string numbers = doubles("100010001010000110");
  for (const std::string& line : {"|s,/T\tabc\t" + numbers, "|s,/T\tabc\t" + numbers + "\t0.1\tmore",
                                  "|s,/T\tabc\t" + numbers + "0\t0.1",
                                  "|s,/T\tabc\t" + numbers.substr(16) + "\t0.1", std::string("\n")}) {
    replies[R"("shapes")"] = line;
    EXPECT_THAT(refusalOf([&] { link.shapes(); }), HasSubstr("do not match")) << line;
  }
}

TEST_F(MayaUsdLink, ARefusalKeepsItsWords) {
  replies[R"("movable", "|s,/X")"] = "!the stage has no /X";
  EXPECT_EQ(refusalOf([&] { link.movable("|s,/X"); }), "the stage has no /X");
}

}  // namespace
}  // namespace jostle::maya
