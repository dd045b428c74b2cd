find_package(Bullet REQUIRED)

add_library(jostle_peers MODULE peers.cpp bullet_drag.cpp)
target_include_directories(jostle_peers SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(jostle_peers PRIVATE jostle_oracle ${BULLET_LIBRARIES})
set_target_properties(jostle_peers PROPERTIES PREFIX "")
jostle_compile_options(jostle_peers)
