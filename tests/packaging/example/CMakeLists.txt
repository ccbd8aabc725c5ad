# An outside project with the manual's two examples. The first needs neither files nor MPI.
cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

find_package(dualgraph 0.1 REQUIRED)
add_executable(in_memory in_memory.cpp)
target_link_libraries(in_memory PRIVATE dualgraph::engine)
add_executable(from_file files/from_file.cpp)
target_link_libraries(from_file PRIVATE dualgraph::dualgraph)
