# core/ knows nothing of Maya, and is what the tests run. plugin/ is built when MAYA_DEVKIT is given.
set(MAYA_DEVKIT "" CACHE PATH "Maya's devkit, or only its include folder")
if(NOT MAYA_DEVKIT AND NOT JOSTLE_TESTS)
  return()
endif()

file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(jostle_maya_core STATIC ${core_sources})
target_include_directories(jostle_maya_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(jostle_maya_core PUBLIC jostle)
jostle_compile_options(jostle_maya_core)
jostle_unity_build(jostle_maya_core)

if(JOSTLE_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/maya ${PROJECT_BINARY_DIR}/tests/maya)
endif()
if(MAYA_DEVKIT)
  include(${CMAKE_CURRENT_SOURCE_DIR}/plugin.cmake)
endif()
