cmake_minimum_required(VERSION 3.22)
project(jostle VERSION 0.1.0 LANGUAGES CXX)

option(JOSTLE_PYTHON "Build the Python module" OFF)
option(JOSTLE_TESTS "Build the tests (needs GoogleTest and FCL)" OFF)
option(JOSTLE_FUZZ "Build the engine's fuzzer (needs the flags of the preset called fuzz)" OFF)
option(JOSTLE_BENCHMARKS "Build the benchmark's peers (needs Bullet and FCL)" OFF)
option(JOSTLE_WERROR "Treat warnings as errors" OFF)
option(JOSTLE_ASSERTIONS "Check what the engine's callers vouch for, at some cost in speed" OFF)
option(JOSTLE_UNITY "Compile each folder as one file" ON)
set(JOSTLE_PREBUILT_ENGINE "" CACHE FILEPATH "The engine's library from another build, to save compiling it again")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The engine is linked into hosts' plug-ins, where none of its symbols may show.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(MSVC)
  # Without this, a std::mutex from Visual Studio 17.10 or later crashes in a host that has loaded an older runtime.
  add_compile_definitions(_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
endif()

function(jostle_compile_options target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /fp:precise /utf-8 /permissive- /bigobj /EHsc /DNOMINMAX)
  else()
    # No fused multiply-add unless written out, so that results do not depend on the optimiser.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                                             -fno-trapping-math $<$<BOOL:${JOSTLE_WERROR}>:-Werror>)
    # An assertion names its file from the project's root.
    target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
    # Clang would load a Vec3 in other pairs than it was stored in, which stalls the processor.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-fno-slp-vectorize>)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # GCC does not align the stack for AVX on Windows
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endfunction()

# Tests take longer to compile than to run, so they are optimised less than the engine that they test.
function(jostle_optimise_lightly target level)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:${level}$<SEMICOLON>-Wno-maybe-uninitialized>)
endfunction()

include(cmake/unity.cmake)

find_package(Threads REQUIRED)

if(JOSTLE_PREBUILT_ENGINE)
  add_library(jostle INTERFACE)
  target_include_directories(jostle INTERFACE include)
  target_link_libraries(jostle INTERFACE ${JOSTLE_PREBUILT_ENGINE} Threads::Threads)
else()
  find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "Folder that holds Google Highway's hwy/highway.h")
  if(NOT HIGHWAY_INCLUDE_DIR)
    message(FATAL_ERROR "Google Highway's headers were not found. Install them (libhwy-dev on Debian and "
                        "Ubuntu, highway in Homebrew and vcpkg), or set HIGHWAY_INCLUDE_DIR.")
  endif()
  file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(jostle STATIC ${engine_sources})
  target_compile_features(jostle PUBLIC cxx_std_20)
  target_include_directories(jostle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
  target_include_directories(jostle SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_link_libraries(jostle PRIVATE Threads::Threads)
  if(JOSTLE_ASSERTIONS)
    # The tests include the engine's private headers, and must see the same inline functions as the engine does.
    target_compile_definitions(jostle PUBLIC $<BUILD_INTERFACE:JOSTLE_ASSERTIONS>)
  endif()
  jostle_compile_options(jostle)
  jostle_unity_build(jostle)
  include(cmake/install.cmake)
endif()
add_library(jostle::jostle ALIAS jostle)

if(JOSTLE_PYTHON)
  add_subdirectory(python)
endif()
if(JOSTLE_TESTS OR JOSTLE_BENCHMARKS)
  add_subdirectory(tests/support)
endif()
if(JOSTLE_TESTS)
  enable_testing()
  add_custom_target(jostle_all_tests) # everything that ctest runs
  add_subdirectory(tests/engine)
endif()
if(JOSTLE_TESTS OR JOSTLE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(JOSTLE_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
add_subdirectory(hosts/maya)
