# Jolt's side of the benchmarks. It is a project of its own, because the layout of Jolt's classes follows macros
# that its package sets by the build type, and conda-forge's library has the type Distribution.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE Distribution CACHE STRING "")
project(jostle_jolt LANGUAGES CXX)

find_package(Jolt REQUIRED)

add_library(jostle_jolt MODULE drag.cpp pour.cpp)
target_link_libraries(jostle_jolt PRIVATE Jolt::Jolt)
# Jolt is built without run-time type information, so what derives from its classes must be too.
target_compile_options(jostle_jolt PRIVATE -O3 -fno-rtti -ffp-contract=off -Wall -Wextra)
set_target_properties(jostle_jolt PROPERTIES PREFIX "" CXX_STANDARD 20 CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON)
