# Among the tests, the library has its assertions on. So tools/scaling.sh builds this folder as a
# project of its own.
if(NOT TARGET dualgraph_engine)
  cmake_minimum_required(VERSION 3.22)
  project(dualgraph_scaling LANGUAGES CXX)
  add_subdirectory(../../.. dualgraph EXCLUDE_FROM_ALL)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(SIMGRID IMPORTED_TARGET simgrid)
find_path(SMPI_INCLUDE_DIR smpi.h HINTS ${SIMGRID_INCLUDEDIR} PATH_SUFFIXES smpi)
if(NOT SIMGRID_FOUND)
  message(STATUS "Without SimGrid, the scaling benchmark is left out")
  return()
endif()

# SMPI takes the place of MPI, so the team is compiled again, and nothing that needs HDF5 is linked.
set(source_folder ${dualgraph_SOURCE_DIR}/src)
add_library(smpi_team OBJECT ${source_folder}/mpi/environment.cpp ${source_folder}/mpi/mpi_team.cpp)
target_compile_options(smpi_team PUBLIC -O2 -Wno-psabi)  # It is timed.
target_include_directories(smpi_team PUBLIC ${source_folder})
target_include_directories(smpi_team SYSTEM PUBLIC ${SMPI_INCLUDE_DIR})
target_link_libraries(smpi_team PUBLIC dualgraph_engine dualgraph_settings PkgConfig::SIMGRID)
# The lint and editors should see those sources as the library compiles them.
set_target_properties(smpi_team PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(scaling_benchmark main.cpp simulated_team.cpp)
target_link_libraries(scaling_benchmark PRIVATE smpi_team)
