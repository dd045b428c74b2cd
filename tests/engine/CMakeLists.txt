find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(jostle_tests ${test_sources})
target_include_directories(jostle_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(jostle_tests PRIVATE jostle jostle_oracle GTest::gmock GTest::gtest_main)
jostle_compile_options(jostle_tests)
gtest_discover_tests(jostle_tests DISCOVERY_MODE PRE_TEST)
