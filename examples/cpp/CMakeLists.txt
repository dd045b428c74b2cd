cmake_minimum_required(VERSION 3.22)
project(jostle_example LANGUAGES CXX)

find_package(jostle 0.1 REQUIRED)
add_executable(slide slide.cpp)
target_link_libraries(slide PRIVATE jostle::jostle)
