find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(jostle_tests ${test_sources})
target_include_directories(jostle_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(jostle_tests PRIVATE jostle jostle_oracle GTest::gmock GTest::gtest_main)
jostle_compile_options(jostle_tests)
jostle_unity_build(jostle_tests)
add_dependencies(jostle_all_tests jostle_tests)
gtest_discover_tests(jostle_tests DISCOVERY_MODE PRE_TEST)

file(GLOB soak_sources CONFIGURE_DEPENDS soak/*.cpp)
add_executable(jostle_soak ${soak_sources})
target_include_directories(jostle_soak PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(jostle_soak PRIVATE jostle jostle_oracle)
jostle_compile_options(jostle_soak)
if(NOT JOSTLE_PLAIN_ORACLE) # which would take minutes
  add_dependencies(jostle_all_tests jostle_soak)
  add_test(NAME Placing.Soak COMMAND jostle_soak 3000)
  # Sets with something that one in thousands has: a balance, a wedged speck, a push that goes to and fro.
  foreach(seed 207 2002 2177 5553 7321 11289 40063 42131 42257 42454 45338 45404 50222)
    add_test(NAME Placing.SoakSet${seed} COMMAND jostle_soak 1 ${seed})
  endforeach()
endif()

# Compiled in every build, so that it cannot rot; only tools/fuzz.sh links it.
add_library(jostle_fuzz_entry OBJECT ../fuzz/recording_fuzzer.cpp)
target_include_directories(jostle_fuzz_entry PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(jostle_fuzz_entry PRIVATE jostle)
jostle_compile_options(jostle_fuzz_entry)
add_dependencies(jostle_all_tests jostle_fuzz_entry)
