# An outside project. With -DREPOSITORY=URL it fetches dualgraph, and otherwise it finds it.
cmake_minimum_required(VERSION 3.22)
project(count_regions LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(dualgraph GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(dualgraph)
else()
  find_package(dualgraph 0.1 REQUIRED)
endif()

add_executable(count_regions count_regions.cpp)
target_link_libraries(count_regions PRIVATE dualgraph::dualgraph)
