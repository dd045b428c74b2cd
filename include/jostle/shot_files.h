// A shot as files: settings that `jostle school --settings` turns into the same take, to the bit.
//
// The settings are TOML. Meshes and the water go into a geometry file beside them, in the engine's own form,
// since a school is chaotic and any other format's rounding would give another take.
#pragma once

#include <filesystem>

#include "jostle/shot.h"

namespace jostle {

/// The largest settings file that the command line reads.
inline constexpr std::size_t kMaxSettingsBytes = std::size_t{16} << 20U;

/// What the schools of a shot share, and a description does not say.
struct BakeSettings {
  std::int64_t first_frame = 1;
  std::int64_t last_frame = 120;
  double fps = 24;
  double metres_per_unit = 1;
};

struct SchoolToSave {
  std::string name;            ///< What the user calls it, in UTF-8.
  const Shot* shot = nullptr;  ///< It must be up to date.
  /// More of the command line's settings by name, such as those of the fish's look.
  std::map<std::string, ControlValue> settings{};
  /// Settings that name a file, such as "fish". Each file is copied beside the settings.
  std::map<std::string, std::filesystem::path> files{};
};

/// Saves the first school at `path`, which ends in .toml, and each of the others beside it. They must include
/// every school that one of them yields to. Returns the files that it wrote, beginning with `path`.
///
/// Throws InputError if they cannot be saved. No file is replaced until all have been written.
std::vector<std::filesystem::path> saveSettings(const std::filesystem::path& path,
                                                std::span<const SchoolToSave> schools,
                                                const BakeSettings& bake);

/// What a geometry file holds. Its times are seconds.
struct ShotGeometry {
  std::vector<std::pair<Mesh, Matrix4>> obstacles;
  std::vector<MovingObstacle> moving_obstacles;
  std::optional<WaterSurface> surface;
  /// The meshes of the shape keys that have one, in order. The settings call the first "saved mesh 1".
  std::vector<std::pair<Mesh, Matrix4>> shapes;
  std::string checksum;  ///< The settings that were saved with it state this too.
};

/// Takes the bytes of a geometry file. Throws InputError if it is damaged, or from a newer release.
ShotGeometry readGeometry(std::span<const std::uint8_t> bytes);

/// Returns a short text that differs between takes, and is the same on every machine. It leaves out the
/// schools that the shot yields to, which have their own.
std::string takeChecksum(const Shot& shot);

}  // namespace jostle
