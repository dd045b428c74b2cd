find_package(Bullet REQUIRED)
find_package(fcl REQUIRED)

file(GLOB peer_sources CONFIGURE_DEPENDS *.cpp)
add_library(jostle_peers MODULE ${peer_sources})
target_include_directories(jostle_peers SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(jostle_peers PRIVATE jostle_oracle fcl ${BULLET_LIBRARIES})
set_target_properties(jostle_peers PROPERTIES PREFIX "")
jostle_compile_options(jostle_peers)
