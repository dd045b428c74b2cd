// Names the files of a saved shot, and writes them so that they appear together or not at all.
#include "jostle/shot_files.h"

#include <algorithm>
#include <fstream>

#include "jostle/math.h"
#include "kit/geometry_file.h"
#include "kit/settings_text.h"

namespace jostle {
namespace {

namespace fs = std::filesystem;

/// The form of a settings file. A new setting does not raise it, since an older reader refuses that by name.
constexpr std::int64_t kSettingsVersion = 1;
/// Of a school's name, this many bytes go into the names of its files, which may have only 255.
constexpr std::size_t kMostNameBytes = 64;

std::string utf8Of(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

std::string inLowerCase(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
  return text;
}

/// Replaces the characters that some system allows in no file's name.
std::string asFileName(std::string text) {
  const auto isBarred = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view("<>:\"/\\|?*").find(letter) != std::string_view::npos;
  };
  std::replace_if(text.begin(), text.end(), isBarred, '_');
  return text;
}

/// Returns the beginning of a name, up to a whole letter.
std::string shortened(const std::string& name) {
  std::size_t size = std::min(name.size(), kMostNameBytes);
  while (size > 0 && (static_cast<unsigned char>(name[size]) & 0xc0U) == 0x80U) --size;
  return name.substr(0, size);
}

/// Returns what the names of each school's files begin with. They differ even where case is ignored.
std::vector<std::string> stemsOf(const fs::path& path, std::span<const SchoolToSave> schools) {
  std::vector<std::string> stems{asFileName(utf8Of(path.stem()))};
  std::set<std::string> taken;
  for (const SchoolToSave& school : schools.subspan(1)) {
    const std::string wanted = stems.front() + "." + asFileName(shortened(school.name));
    std::string stem = wanted;
    for (int k = 2; !taken.insert(inLowerCase(stem)).second; ++k) stem = wanted + std::to_string(k);
    stems.push_back(stem);
  }
  return stems;
}

/// Files that are written under other names in one folder, and take their own once all are whole.
class Drafts {
 public:
  explicit Drafts(fs::path folder) : folder_(std::move(folder)) {}
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  Drafts(Drafts&&) = delete;
  Drafts& operator=(Drafts&&) = delete;
  ~Drafts() {
    std::error_code ignored;
    for (const fs::path& file : files_) fs::remove(draftOf(file), ignored);
  }

  void write(const std::string& name, const std::function<void(std::ostream&)>& fill) {
    const fs::path file = folder_ / std::u8string(name.begin(), name.end());
    std::error_code ignored;
    if (fs::is_directory(file, ignored))
      throw InputError(utf8Of(file) + " cannot be written: it is a folder");
    std::ofstream out(draftOf(file), std::ios::binary);
    if (!out) throw InputError(utf8Of(file) + " cannot be written: its folder is missing or read-only");
    files_.push_back(file);
    fill(out);
    out.close();
    if (!out) throw InputError(utf8Of(file) + " could not be written in full; the disk may be full");
  }

  /// Returns the files, with the latest first.
  std::vector<fs::path> finish() {
    for (const fs::path& file : files_) {
      std::error_code error;
      fs::rename(draftOf(file), file, error);
      if (error) throw InputError(utf8Of(file) + " cannot be replaced: another program may have it open");
    }
    return {files_.rbegin(), files_.rend()};
  }

 private:
  static fs::path draftOf(fs::path file) { return file += ".jostle-draft"; }

  fs::path folder_;
  std::vector<fs::path> files_;
};

std::string upAxisOf(Vec3 up) {
  if (up == Vec3{0, 1, 0}) return "y";
  if (up == Vec3{0, 0, 1}) return "z";
  throw InputError("up must be 0 1 0 or 0 0 1, since the command line takes no other");
}

class ShotSaver {
 public:
  ShotSaver(const fs::path& path, std::span<const SchoolToSave> schools, const BakeSettings& bake)
      : path_(path),
        schools_(schools),
        bake_(bake),
        stems_(stemsOf(path, schools)),
        drafts_(path.parent_path()) {}

  std::vector<fs::path> save() {
    // The file that the user named comes last, so that all it names is there by then.
    for (std::size_t place = schools_.size(); place-- > 0;) saveSchool(place);
    return drafts_.finish();
  }

 private:
  [[nodiscard]] std::string settingsName(std::size_t place) const {
    return place == 0 ? utf8Of(path_.filename()) : stems_[place] + ".toml";
  }

  [[nodiscard]] std::vector<ControlValue> leadersOf(const SchoolToSave& school,
                                                    const ShotDescription& shot) const {
    std::vector<ControlValue> files;
    for (const std::shared_ptr<School>& leader : shot.yields_to) {
      const auto found = std::find_if(schools_.begin(), schools_.end(), [&](const SchoolToSave& other) {
        return other.shot->school() == leader;
      });
      if (found == schools_.end())
        throw InputError(school.name + " yields to a school that is not among those to save");
      files.emplace_back(settingsName(static_cast<std::size_t>(found - schools_.begin())));
    }
    return files;
  }

  void addShot(SettingsText& text, const ShotDescription& shot) const {
    text.set("version", kSettingsVersion);
    text.set("motion", std::int64_t{kSchoolMotion});
    text.heading("Shot");
    text.setList("frames", {bake_.first_frame, bake_.last_frame});
    text.set("fps", bake_.fps);
    text.set("up", upAxisOf(shot.settings.up));
    text.set("metres_per_unit", bake_.metres_per_unit);
  }

  void addGeometry(SettingsText& text, const ShotDescription& shot, const std::string& stem) {
    text.heading("Obstacles, water and the meshes of shapes. A --scene adds no obstacle to this take.");
    text.set("scene_obstacles", false);
    if (!hasGeometry(shot)) return;
    const std::string name = stem + ".geometry";
    text.set("geometry", name);
    drafts_.write(name, [&](std::ostream& out) {
      text.set("geometry_checksum", writeGeometry(shot, [&](std::string_view bytes) { out << bytes; }));
    });
  }

  void addLook(SettingsText& text, const SchoolToSave& school, const std::string& stem) {
    text.heading("Look");
    for (const auto& [setting, source] : school.files) {
      std::ifstream in(source, std::ios::binary);
      if (in.peek() == std::ifstream::traits_type::eof())
        throw InputError(setting + " is " + utf8Of(source) + ", which is empty or cannot be read");
      std::string name = stem + ".";
      name += setting + asFileName(utf8Of(source.extension()));
      text.set(setting, name);
      drafts_.write(name, [&](std::ostream& out) { out << in.rdbuf(); });
    }
    for (const auto& [setting, value] : school.settings) text.set(setting, value);
  }

  void saveSchool(std::size_t place) {
    const SchoolToSave& school = schools_[place];
    const ShotDescription shot = school.shot->description();
    SettingsText text(bake_.fps);
    addShot(text, shot);
    if (place > 0) text.set("name", school.name);
    text.setList("yields_to", leadersOf(school, shot));
    addGeometry(text, shot, stems_[place]);
    addLook(text, school, stems_[place]);
    text.describe(shot);
    const std::string whole =
        "# A school of fish. Bake it with: jostle school --settings THIS_FILE -o school.usdc\n"
        "# Distances are in the scene's units. Rounding any number, however slightly, gives another take.\n" +
        text.text();
    if (whole.size() > kMaxSettingsBytes)
      throw InputError(school.name + " has so many keys that its settings pass the limit of " +
                       std::to_string(kMaxSettingsBytes >> 20U) + " MB");
    drafts_.write(settingsName(place), [&](std::ostream& out) { out << whole; });
  }

  fs::path path_;
  std::span<const SchoolToSave> schools_;
  BakeSettings bake_;
  std::vector<std::string> stems_;
  Drafts drafts_;
};

}  // namespace

std::vector<fs::path> saveSettings(const fs::path& path, std::span<const SchoolToSave> schools,
                                   const BakeSettings& bake) {
  if (inLowerCase(utf8Of(path.extension())) != ".toml") throw InputError(utf8Of(path) + " must end in .toml");
  const auto lacksShot = [](const SchoolToSave& school) { return school.shot == nullptr; };
  if (schools.empty() || std::any_of(schools.begin(), schools.end(), lacksShot))
    throw InputError("there is no shot to save");
  if (bake.last_frame < bake.first_frame)
    throw InputError("the frames are " + std::to_string(bake.first_frame) + " to " +
                     std::to_string(bake.last_frame) + ", but must ascend");
  checkControl({.name = "fps", .limits = {1e-9, 1e9}}, bake.fps);
  checkControl({.name = "metres_per_unit", .limits = {1e-15, 1e15}}, bake.metres_per_unit);
  return ShotSaver(path, schools, bake).save();
}

std::string takeChecksum(const Shot& shot) {
  const ShotDescription description = shot.description();
  SettingsText text(1);
  text.set("motion", std::int64_t{kSchoolMotion});
  text.set("up", description.settings.up);
  text.set("geometry_checksum", writeGeometry(description, [](std::string_view /*bytes*/) {}));
  text.describe(description);
  Checksum checksum;
  checksum.add(text.text());
  return checksum.text();
}

}  // namespace jostle
