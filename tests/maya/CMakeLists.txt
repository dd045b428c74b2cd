find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(jostle_maya_tests ${test_sources})
target_link_libraries(jostle_maya_tests PRIVATE jostle_maya_core jostle_oracle GTest::gmock GTest::gtest_main)
target_compile_definitions(jostle_maya_tests PRIVATE
                           JOSTLE_ONE_SHOT="${PROJECT_SOURCE_DIR}/tests/support/one_shot.txt")
jostle_compile_options(jostle_maya_tests)
jostle_unity_build(jostle_maya_tests)
jostle_optimise_lightly(jostle_maya_tests -Og)
gtest_discover_tests(jostle_maya_tests DISCOVERY_MODE PRE_TEST)
add_dependencies(jostle_all_tests jostle_maya_tests)
