# The placing soak, which docs/soak.md describes.
file(GLOB judge_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB judge_test_sources CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM judge_sources ${judge_test_sources} ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)

add_library(jostle_judge STATIC ${judge_sources})
target_include_directories(jostle_judge PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(jostle_judge PUBLIC JOSTLE_SOAK_KNOWN="${CMAKE_CURRENT_SOURCE_DIR}/known.txt"
                                               JOSTLE_SOAK_FAULTS="${CMAKE_CURRENT_BINARY_DIR}/faults")
target_link_libraries(jostle_judge PUBLIC jostle jostle_oracle)
jostle_compile_options(jostle_judge)
jostle_unity_build(jostle_judge)
if(NOT MSVC) # Brute force is slow under the sanitizers, and is not what is being tested.
  target_compile_options(jostle_judge PRIVATE -fno-sanitize=all -O2 -g0)
endif()

add_executable(jostle_soak main.cpp)
set_target_properties(jostle_soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_link_libraries(jostle_soak PRIVATE jostle_judge)
jostle_compile_options(jostle_soak)
add_dependencies(jostle_all_tests jostle_soak)

add_executable(jostle_soak_tests ${judge_test_sources})
target_link_libraries(jostle_soak_tests PRIVATE jostle_judge GTest::gtest_main)
jostle_compile_options(jostle_soak_tests)
jostle_unity_build(jostle_soak_tests)
if(NOT MSVC) # These only set up small scenes, so they are quicker to run than to optimise.
  target_compile_options(jostle_soak_tests PRIVATE -O0)
endif()
add_dependencies(jostle_all_tests jostle_soak_tests)
add_test(NAME Soak.Judge COMMAND jostle_soak_tests)

file(GLOB recordings CONFIGURE_DEPENDS mended/*.soak)
# The faults that are known depend on rounding, which differs where the plain oracle is used.
if(NOT JOSTLE_PLAIN_ORACLE)
  file(GLOB expected_failures CONFIGURE_DEPENDS known/*.soak)
  list(APPEND recordings ${expected_failures})
  foreach(seed 0 5)
    add_test(NAME Soak.SliceFromSeed${seed} COMMAND jostle_soak 700 ${seed})
  endforeach()
endif()
foreach(recording ${recordings})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${recording})
  add_test(NAME Soak.${name} COMMAND jostle_soak ${recording})
endforeach()
