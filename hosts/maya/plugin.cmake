# The jostle_maya target builds the plug-in, and lays the module out in JOSTLE_MAYA_DIST.
set(JOSTLE_MAYA_DIST ${PROJECT_SOURCE_DIR}/dist/maya CACHE PATH "Where the Maya module goes")

find_path(maya_include maya/MFnPlugin.h PATHS ${MAYA_DEVKIT} PATH_SUFFIXES include devkitBase/include
          NO_DEFAULT_PATH NO_CACHE)
if(NOT maya_include)
  message(FATAL_ERROR "There is no maya/MFnPlugin.h in ${MAYA_DEVKIT} or its include folder.")
endif()
file(STRINGS ${maya_include}/maya/MTypes.h api_version REGEX "^#define[ \t]+MAYA_API_VERSION[ \t]+[0-9]+")
string(REGEX MATCH "[0-9][0-9][0-9][0-9]" maya_year "${api_version}")
if(NOT maya_year)
  message(FATAL_ERROR "${maya_include}/maya/MTypes.h does not say which Maya it is for.")
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/*.cpp)
add_library(jostle_maya_plugin MODULE ${plugin_sources})
target_include_directories(jostle_maya_plugin SYSTEM PRIVATE ${maya_include})
target_compile_definitions(jostle_maya_plugin PRIVATE _BOOL JOSTLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(jostle_maya_plugin PRIVATE jostle_maya_core)
jostle_compile_options(jostle_maya_plugin)

# The stand-in defines Maya's symbols itself, and a plug-in that is built for it must never be shipped.
if(JOSTLE_MAYA_STANDIN)
  target_compile_definitions(jostle_maya_plugin PRIVATE LINUX)
  target_link_options(jostle_maya_plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  return()
endif()

set(unlinked OFF)
set(libraries Foundation OpenMaya OpenMayaAnim OpenMayaFX OpenMayaRender OpenMayaUI)
set(missing "")
foreach(name ${libraries})
  find_library(maya_${name} ${name} PATHS ${maya_include}/../lib NO_DEFAULT_PATH NO_CACHE)
  if(maya_${name})
    target_link_libraries(jostle_maya_plugin PRIVATE ${maya_${name}})
  else()
    list(APPEND missing ${name})
  endif()
endforeach()
# Off Windows, headers alone are enough to check the code, since Maya's symbols can be left undefined.
if(missing STREQUAL libraries AND NOT WIN32)
  set(unlinked ON)
  message(NOTICE "${MAYA_DEVKIT} has none of Maya's libraries for this system, so this is only a compile check.")
elseif(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "The whole devkit for this system is needed. The lib folder of ${MAYA_DEVKIT} lacks ${missing}.")
endif()

if(WIN32)
  set(platform win64)
  set(suffix .mll)
  target_compile_definitions(jostle_maya_plugin PRIVATE NT_PLUGIN NOMINMAX _CRT_SECURE_NO_WARNINGS)
elseif(APPLE)
  set(platform mac)
  set(suffix .bundle)
  target_compile_definitions(jostle_maya_plugin PRIVATE MAC_PLUGIN OSMac_)
  if(unlinked)
    target_link_options(jostle_maya_plugin PRIVATE LINKER:-undefined,dynamic_lookup)
  endif()
  foreach(symbol __Z16initializePlugin* __Z18uninitializePlugin* _MApiVersion _ADSK_PLUGIN_SIGNATURE)
    target_link_options(jostle_maya_plugin PRIVATE LINKER:-exported_symbol,${symbol})
  endforeach()
else()
  set(platform linux)
  set(suffix .so)
  target_compile_definitions(jostle_maya_plugin PRIVATE LINUX)
  target_link_options(jostle_maya_plugin PRIVATE LINKER:--exclude-libs,ALL
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
set_target_properties(jostle_maya_plugin PROPERTIES OUTPUT_NAME jostle PREFIX "" SUFFIX ${suffix} SKIP_BUILD_RPATH ON)

add_custom_target(jostle_maya ALL
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:jostle_maya_plugin> -DDIST=${JOSTLE_MAYA_DIST} -DYEAR=${maya_year}
          -DPLATFORM=${platform} -DVERSION=${PROJECT_VERSION} -DUNLINKED=${unlinked}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake
  COMMENT "Laying out the Maya ${maya_year} module in ${JOSTLE_MAYA_DIST}"
  VERBATIM)
add_dependencies(jostle_maya jostle_maya_plugin)
