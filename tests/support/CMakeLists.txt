find_package(fcl REQUIRED)

add_library(jostle_oracle STATIC oracle.cpp)
target_include_directories(jostle_oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(jostle_oracle PUBLIC jostle PRIVATE fcl)
jostle_compile_options(jostle_oracle)
if(NOT MSVC)
  # Eigen under the sanitizers is slow to build and to run, and is not what is being tested.
  target_compile_options(jostle_oracle PRIVATE -fno-sanitize=all -O2 -g0)
endif()
