# The stand-in for Maya, and the tests that load the real plug-in into it.
find_package(GTest REQUIRED)

# These headers take most of each file's compile time.
set(usual_headers <algorithm> <any> <functional> <map> <memory> <optional> <set> <span> <string> <variant> <vector>)
target_precompile_headers(jostle_maya_plugin PRIVATE ${usual_headers} <cmath> <mutex> <unordered_map>)
target_compile_options(jostle_maya_plugin PRIVATE --coverage -fprofile-update=atomic)
target_link_options(jostle_maya_plugin PRIVATE --coverage)

file(GLOB standin_sources CONFIGURE_DEPENDS *.cpp)
add_library(jostle_maya_standin OBJECT ${standin_sources})
target_include_directories(jostle_maya_standin PUBLIC ${PROJECT_SOURCE_DIR}/tests/maya)
target_include_directories(jostle_maya_standin SYSTEM PUBLIC ${maya_include})
target_compile_definitions(jostle_maya_standin PUBLIC _BOOL LINUX)
# Defining Maya's classes takes their private members. Through -Wp, the option reaches tools/tidy.py too.
target_compile_options(jostle_maya_standin PRIVATE -Wp,-fno-access-control)
target_precompile_headers(jostle_maya_standin PRIVATE ${usual_headers} <maya/MPxNode.h> <maya/MPoint.h>)
jostle_compile_options(jostle_maya_standin)

set(stubs ${CMAKE_CURRENT_BINARY_DIR}/stubs.cpp)
set(users $<TARGET_FILE:jostle_maya_plugin> $<TARGET_OBJECTS:jostle_maya_standin>)
add_custom_command(OUTPUT ${stubs}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DFILES=${users}" -DSTUBS=${stubs} -P ${CMAKE_CURRENT_SOURCE_DIR}/stubs.cmake
  DEPENDS jostle_maya_plugin jostle_maya_standin ${users} stubs.cmake
  VERBATIM)
set_source_files_properties(${stubs} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

file(GLOB plugin_tests CONFIGURE_DEPENDS ../plugin/*.cpp)
add_executable(jostle_maya_plugin_tests ${plugin_tests} ${stubs})
target_link_libraries(jostle_maya_plugin_tests PRIVATE jostle_maya_standin GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(jostle_maya_plugin_tests PRIVATE
                           JOSTLE_PLUGIN="$<TARGET_FILE:jostle_maya_plugin>"
                           JOSTLE_SURFACE="${PROJECT_SOURCE_DIR}/tests/maya/plugin_surface.txt"
                           JOSTLE_BUILD="${PROJECT_BINARY_DIR}")
target_precompile_headers(jostle_maya_plugin_tests PRIVATE ${usual_headers} <gmock/gmock.h> <maya/MPxNode.h>)
jostle_compile_options(jostle_maya_plugin_tests)

# The plug-in finds Maya's symbols in the program.
set_target_properties(jostle_maya_standin jostle_maya_plugin_tests PROPERTIES CXX_VISIBILITY_PRESET default)
set_target_properties(jostle_maya_plugin_tests PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
