#include "tests/support/programs.h"

namespace akin {
namespace {

// Builds a folder `models/upper`, which uses `models/lower`, with one line in its source.
Outcome BuildWith(const std::string& line) {
  const TempFolder project;
  std::filesystem::create_directory_symlink(AKIN_SOURCE "/cmake", project / "cmake");
  project.Write("CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.25)
      project(layers CXX)
      include(cmake/targets.cmake)
      akin_folder(models/lower)
      akin_folder(models/aside)
      akin_folder(models/upper USES models/lower))");
  for (const char* name : {"lower/a.h", "lower/a.cc", "aside/b.h", "aside/b.cc"})
    project.Write(std::string("models/") + name, "");
  project.Write("models/upper/c.cc", line + "\n");
  const Outcome configured =
      Execute({"cmake", "-S", project.path(), "-B", project / "build", "-G", "Ninja"});
  EXPECT_EQ(configured.exit_status, 0) << configured.err;
  return Execute({"cmake", "--build", project / "build"});
}

TEST(LayersTest, AnIncludeFromAFolderThatIsNotUsedFailsTheBuild) {
  EXPECT_EQ(BuildWith("#include \"models/lower/a.h\"").exit_status, 0);
  for (const char* header : {"\"models/aside/b.h\"", "\"../aside/b.h\"", "<sqlite3.h>"}) {
    const Outcome outcome = BuildWith(std::string("#include ") + header);
    EXPECT_NE(outcome.exit_status, 0) << header;
    EXPECT_TRUE(Holds(outcome.out, "CMake Error")) << header;
  }
}

}  // namespace
}  // namespace akin
