# jostle_unity_build(TARGET) compiles the target as one file for each folder, since most of a file's compile time
# goes on headers that its neighbours include too. A folder of src/ takes its subfolders with it.
function(jostle_unity_build target)
  if(NOT JOSTLE_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where a member of a file-local type would be a fault.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    # Highway includes such a file again for each instruction set, so it must stay by itself.
    file(STRINGS ${source} includes_itself REGEX "^#include <hwy/foreach_target.h>")
    if(includes_itself)
      # The sanitize preset calls its address checks, which is very slow for whole vectors. This is GCC's default.
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
                   $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=7000>)
    else()
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
      string(REGEX MATCH "^src/[^/]+" folder ${path})
      if(NOT folder)
        cmake_path(GET path PARENT_PATH folder)
      endif()
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
