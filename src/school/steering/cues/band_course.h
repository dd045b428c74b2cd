// What an elastic band is relaxed within: its length and launch, a first guess, and the water round it.
#pragma once

#include "school/steering/cues/elastic_band.h"

namespace jostle::school {

/// An early fish keeps at least the first share of its cruising speed. The first guess uses the second.
inline constexpr double kSlowestLoiter = 0.35;
inline constexpr double kUsualLoiter = 0.65;
/// The penalties on turning and surging start at this share of the limits, since a penalty gives a little.
inline constexpr double kTurnHeadroom = 0.9;
/// A fish keeps this many lengths from its centre up to the troughs, and down to the bed.
inline constexpr double kBandHeadroom = 0.3;
/// A swim must pass within this many lengths of each waypoint.
inline constexpr double kWaypointSlack = 0.02;

struct BandCourse {
  /// The heights between which a knot should stay, and the one that it would like.
  struct Room {
    double floor = -kInfinity;
    double ceiling = kInfinity;
    double wanted = 0;
  };

  /// A knot should lie at least `offset` along `normal`.
  struct Wall {
    std::size_t knot;
    Vec3 normal;
    double offset;
  };

  BandCourse(const Config& of_school, const BandRequest& asked, const Knot& first);

  /// Finds the length of the swim, and for a leap the launch. Returns false if there is no time for it.
  bool countSegments();
  /// Returns false if some waypoint is too far from the one before, even for a sprint.
  [[nodiscard]] bool isInReach() const;
  /// Returns the control points of a swim that pursues each waypoint in turn.
  [[nodiscard]] std::vector<Vec3> firstGuess() const;
  /// Returns the room between the bed and the surface at each knot, given the places of the knots.
  [[nodiscard]] std::vector<Room> soundWater(std::span<const Vec3> places) const;
  /// Returns the walls beside each knot, and any that the swim runs into. Each stands for its whole plane.
  [[nodiscard]] std::vector<Wall> feelForWalls(std::span<const Vec3> places) const;

  [[nodiscard]] double timeAt(std::size_t knot) const { return static_cast<double>(knot) * tick; }
  [[nodiscard]] bool leaps() const { return request.air_speed.has_value(); }
  [[nodiscard]] double troughAt(Vec3 point) const { return config.water.bandAt(point, request.time).low; }
  /// Returns the waypoints that lie on the swim itself.
  [[nodiscard]] std::span<const Waypoint> swum() const {
    return std::span(request.waypoints).first(request.waypoints.size() - (leaps() ? 1 : 0));
  }

  /// Returns the height that the fish would like to be at: it goes evenly from one waypoint's to the next.
  [[nodiscard]] double wantedHeight(double time) const;

  const Config& config;
  const BandRequest& request;
  double tick;
  Knot start;
  Waypoint last;
  double top_speed;
  double most_surge;  ///< In lengths a second squared.

  // These are set by countSegments.
  std::size_t segments = 0;
  double coast = 0;  ///< The seconds from the launch to the apex.
  double launch_climb = 0;
  double launch_height = 0;
};

}  // namespace jostle::school
