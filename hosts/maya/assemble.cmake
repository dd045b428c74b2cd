# Lays out the module for one Maya and platform, beside any others in DIST, and lists them all in jostle.mod.
#   cmake -DPLUGIN=... -DDIST=... -DYEAR=2024 -DPLATFORM=linux -DVERSION=0.1.0 [-DUNLINKED=ON] -P assemble.cmake
foreach(name PLUGIN DIST YEAR PLATFORM VERSION)
  if(NOT ${name})
    message(FATAL_ERROR "${name} is not set.")
  endif()
endforeach()

set(here ${CMAKE_CURRENT_LIST_DIR})
set(module ${DIST}/jostle/${YEAR}-${PLATFORM})
file(REMOVE_RECURSE ${module})
file(COPY ${here}/module/ ${here}/../../LICENSE DESTINATION ${module} PATTERN __pycache__ EXCLUDE)
# The parts of the Python package that need no engine keep their places, under empty parent packages.
set(package ${module}/scripts/jostle_maya/jostle)
file(COPY ${here}/../../python/jostle/_layout DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
file(COPY ${here}/../../python/jostle/usd/stage DESTINATION ${package}/usd PATTERN __pycache__ EXCLUDE)
file(COPY ${here}/../../python/jostle/report.py DESTINATION ${package})
file(TOUCH ${package}/__init__.py ${package}/usd/__init__.py)
file(COPY ${PLUGIN} DESTINATION ${module}/plug-ins)
file(COPY ${here}/install_jostle.py DESTINATION ${DIST})
if(UNLINKED)
  file(WRITE ${module}/COMPILE-CHECK.txt
       "Maya's libraries were not linked, so this is only a compile check. Build with the whole devkit for a "
       "module to give to artists.\n")
endif()

set(entries "")
file(GLOB builds RELATIVE ${DIST}/jostle ${DIST}/jostle/*)
foreach(build ${builds})
  if(build MATCHES "^([0-9]+)-([a-z0-9]+)$")
    string(APPEND entries
           "+ MAYAVERSION:${CMAKE_MATCH_1} PLATFORM:${CMAKE_MATCH_2} Jostle ${VERSION} ./jostle/${build}\n\n")
  endif()
endforeach()
file(WRITE ${DIST}/jostle.mod "${entries}")
