// The tables of the controls for dressing. The defaults are in the options' structs.
#include <cmath>

#include "base/tolerances.h"
#include "jostle/math.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

// The rows that several tables have, each under a group of its own.

ControlSpec bedSpec(const char* group) {
  return {.name = "bed",
          .label = "Bed",
          .group = group,
          .help = "Each prop sinks into the ground by this share of its own size.",
          .limits = {0, kMaxBed},
          .slider = {0, kMaxBed},
          .aliases = {"bedding", "bed"}};
}

ControlSpec sizeVariationSpec(const char* group) {
  return {.name = "size_variation",
          .label = "Vary Size",
          .group = group,
          .help = "Each prop's size lies within this share of its source's. The share must be less than 1.",
          .limits = {0, std::nextafter(1.0, 0.0)},
          .slider = {0, 0.9},
          .aliases = {"sizeVariation", "sv"},
          .variants = {{kBlender, {}, ControlRange{0, 0.9}}, {kMaya, {}, ControlRange{0, 0.99}}}};
}

ControlSpec seedSpec(const char* group) {
  return {.name = "seed",
          .label = "Seed",
          .group = group,
          .help = "The same seed gives the same result, on every machine.",
          .kind = ControlKind::kWhole,
          .slider = {0, 100},
          .aliases = {"seed", "sd"},
          .variants = {{kBlender, {}, ControlRange{0, 2'147'483'647}}, {kMaya, {}, ControlRange{0, 2e9}}}};
}

}  // namespace

const ControlTable<SettleOptions>& settleControls() {
  using Table = ControlTable<SettleOptions>;
  static const Table kTable{
      {Table::field<&SettleOptions::friction>(),
       {.name = "friction",
        .label = "Friction",
        .group = "Falling",
        .help = "Things stay on slopes up to this steep, as rise over run.",
        .limits = {0, 10},
        .slider = {0, 2},
        .aliases = {"friction", "fr"}}},
      {Table::field<&SettleOptions::upright>(),
       {.name = "upright",
        .label = "Upright",
        .group = "Falling",
        .help = "Nothing tips, so that trees and posts stay as they stand.",
        .kind = ControlKind::kSwitch,
        .aliases = {"upright", "ur"}}},
      {Table::field<&SettleOptions::bed>(), bedSpec("Falling")},
  };
  return kTable;
}

const ControlTable<ScatterOptions>& scatterControls() {
  using enum ControlKind;
  using enum ControlUnit;
  using Table = ControlTable<ScatterOptions>;
  static const Table kTable{
      {Table::field<&ScatterOptions::count>(),
       {.name = "count",
        .label = "Number",
        .group = "Pouring",
        .help = "This many props are poured, in even shares of the meshes.",
        .kind = kWhole,
        .limits = {0, 100'000},
        .slider = {0, 500},
        .aliases = {"count", "cnt"},
        .variants = {{kBlender, std::int64_t{30}, ControlRange{1, 100'000}}}}},
      {Table::field<&ScatterOptions::centre>(),
       {.name = "centre",
        .label = "Centre",
        .group = "Pouring",
        .help =
            "Props are poured from a level disc round this point. Where the disc is crowded or lies on the "
            "ground, they start above it.",
        .kind = kPoint,
        .unit = kDistance,
        .hosts = kNoHost}},
      {Table::field<&ScatterOptions::radius>(),
       {.name = "radius",
        .label = "Radius",
        .group = "Pouring",
        .help = "The disc that props are poured from has this radius.",
        .unit = kDistance,
        .limits = {0, kMaxMagnitude},
        .slider = {0, 10},
        .aliases = {"radius", "rad"},
        .variants =
            {{kBlender, 0.5},
             {kMaya,
              0.0,
              {},
              "The disc that props are poured from has this radius. 0 is the size of the largest prop."},
             {kCommandLine,
              ControlValue{},
              {},
              "The disc that props are poured from has this radius. By default it fits --over, or else is "
              "twice the size of the largest prop."}}}},
      {Table::field<&ScatterOptions::size_variation>(), sizeVariationSpec("Pouring")},
      {Table::field<&ScatterOptions::seed>(), seedSpec("Pouring")},
  };
  return kTable;
}

const ControlTable<FillOptions>& fillControls() {
  using Table = ControlTable<FillOptions>;
  static const Table kTable{
      {Table::field<&FillOptions::size_variation>(), sizeVariationSpec("Filling")},
      {Table::field<&FillOptions::seed>(), seedSpec("Filling")},
  };
  return kTable;
}

const ControlTable<StrewOptions>& strewControls() {
  using enum ControlKind;
  using enum ControlUnit;
  using Table = ControlTable<StrewOptions>;
  static const Table kTable{
      {Table::field<&StrewOptions::count>(),
       {.name = "count",
        .label = "Number",
        .group = "Strewing",
        .help = "This many props are set down, or as many as there is room for.",
        .kind = kWhole,
        .limits = {0, 1'000'000},
        .slider = {0, 2000},
        .aliases = {"count", "cnt"}}},
      {Table::field<&StrewOptions::centre>(),
       {.name = "centre",
        .label = "Centre",
        .group = "Strewing",
        .help = "With a radius, props are set down only within a ball round this point.",
        .kind = kPoint,
        .unit = kDistance,
        .hosts = kNoHost}},
      {Table::field<&StrewOptions::radius>(),
       {.name = "radius",
        .label = "Radius",
        .group = "Strewing",
        .help = "The ball that props are set down in has this radius.",
        .unit = kDistance,
        .limits = {0, kMaxMagnitude},
        .hosts = kNoHost}},
      {Table::field<&StrewOptions::size_variation>(), sizeVariationSpec("Strewing")},
      {Table::field<&StrewOptions::bed>(), bedSpec("Strewing")},
      {Table::field<&StrewOptions::align>(),
       {.name = "align",
        .label = "Align to Slope",
        .group = "Strewing",
        .help = "At 0 each prop stands upright, and at 1 it leans with the ground.",
        .limits = {0, 1},
        .slider = {0, 1},
        .aliases = {"alignToSlope", "als", "align_to_slope"}}},
      {Table::field<&StrewOptions::max_slope>(),
       {.name = "max_slope",
        .label = "Steepest Slope",
        .group = "Strewing",
        .help = "No prop is set down on ground that is steeper than this.",
        .unit = kAngle,
        .initial = kPi / 2,
        .limits = {0, kPi},
        .slider = {0, kPi / 2},
        .aliases = {"maxSlope", "msl"}}},
      {Table::field<&StrewOptions::spacing>(),
       {.name = "spacing",
        .label = "Spacing",
        .group = "Strewing",
        .help = "The middles of the props' bases are at least this far apart. At 0 they may nearly touch.",
        .unit = kDistance,
        .limits = {0, kMaxMagnitude},
        .slider = {0, 10},
        .aliases = {"spacing", "spc"}}},
      {Table::field<&StrewOptions::seed>(), seedSpec("Strewing")},
  };
  return kTable;
}

const ControlTable<Dab>& dabControls() {
  using Table = ControlTable<Dab>;
  static const Table kTable{
      {Table::field<&Dab::centre>(),
       {.name = "centre",
        .label = "Centre",
        .group = "Brush",
        .help = "The dab acts on the props whose middles or bases lie within a ball round this point.",
        .kind = ControlKind::kPoint,
        .unit = ControlUnit::kDistance,
        .hosts = kNoHost}},
      {Table::field<&Dab::radius>(),
       {.name = "radius",
        .label = "Radius",
        .group = "Brush",
        .help = "The ball has this radius.",
        .unit = ControlUnit::kDistance,
        .limits = {0, kMaxMagnitude},
        .hosts = kNoHost}},
      {Table::field<&Dab::heading>(),
       {.name = "heading",
        .label = "Heading",
        .group = "Brush",
        .help = "This is the way that the brush is moving, if it is. Props are then pushed to the sides of "
                "the stroke.",
        .kind = ControlKind::kPoint,
        .hosts = kNoHost}},
      {Table::field<&Dab::strength>(),
       {.name = "strength",
        .label = "Strength",
        .group = "Brush",
        .help = "One stroke erases or pushes aside this share of the props that it passes over.",
        .limits = {0, 1},
        .slider = {0, 1},
        .aliases = {"strength", "str"},
        .variants =
            {{kCommandLine, {}, {}, "This share of the props in the ball is erased or pushed aside."}}}},
      {Table::field<&Dab::seed>(), seedSpec("Brush")},
  };
  return kTable;
}

const ControlTable<AuditOptions>& auditControls() {
  using Table = ControlTable<AuditOptions>;
  static const Table kTable{
      {Table::field<&AuditOptions::tolerance>(),
       {.name = "tolerance",
        .label = "Tolerance",
        .group = "Auditing",
        .help = "Crossings and gaps up to this distance are no fault.",
        .unit = ControlUnit::kDistance,
        .limits = {0, kMaxMagnitude},
        .slider = {0, 0.1},
        .aliases = {"tolerance", "tol"}}},
      {Table::field<&AuditOptions::bed>(),
       {.name = "bed",
        .label = "Allow Bedding",
        .group = "Auditing",
        .help = "A prop may be sunk in the ground by this share of its own size, as strewn rocks are.",
        .limits = {0, kMaxBed},
        .slider = {0, kMaxBed},
        .aliases = {"allowBedding", "abd"}}},
  };
  return kTable;
}

}  // namespace jostle
