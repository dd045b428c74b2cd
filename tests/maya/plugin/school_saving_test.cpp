// Saving a school as settings for the command line.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "school_fixture.h"

namespace standin {
namespace {

using Saving = WithSchool;

std::string savedText(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

TEST_F(Saving, ASchoolIsSavedInCentimetresWithItsKeysItsFishAndItsLeaders) {
  addSpecies("tuna");
  link("tuna.outSchool", "school.yieldsTo[0].yieldSchool");
  set("tuna.count", 5);
  const std::string folder = testing::TempDir() + "jostle_saving/";
  std::filesystem::create_directories(folder);
  std::ofstream(folder + "model.fbx") << "a tuna";

  const std::string save = "jostleSaveSettings -file \"" + folder + "shot.toml\" -first 3 -last 40 ";
  const Words files = run(save + "-fish tuna \"" + folder + "model.fbx\" school");
  ASSERT_EQ(files, (Words{folder + "shot.toml", folder + "shot.tuna.toml", folder + "shot.tuna.fish.fbx"}));
  for (const char* line : {"frames = [3, 40]", "fps = 24", "up = \"y\"", "metres_per_unit = 0.01",
                           "count = 12", "start = [-1500, -200, 0]", "start_frame = 1",
                           "[48, 1500, 0, 3000],", "yields_to = [\"shot.tuna.toml\"]"}) {
    EXPECT_THAT(savedText(files[0]), HasSubstr(std::string(line) + "\n"));
  }
  EXPECT_THAT(savedText(files[1]),
              testing::AllOf(HasSubstr("count = 5\n"), HasSubstr("fish = \"shot.tuna.fish.fbx\"")));
  EXPECT_EQ(savedText(files[2]), "a tuna");
  std::filesystem::remove_all(folder);

  EXPECT_THAT(errorOf(save + "school"), HasSubstr("folder is missing"));
  EXPECT_THAT(errorOf("jostleSaveSettings school"), HasSubstr("needs -file"));
}

}  // namespace
}  // namespace standin
