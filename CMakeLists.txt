cmake_minimum_required(VERSION 3.22)
project(dualgraph VERSION 0.1.0 LANGUAGES C CXX)

option(DUALGRAPH_TESTS "Build the tests" OFF)
option(DUALGRAPH_FUZZ "Build the fuzzer, with clang (see tools/fuzz.sh)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "dualgraph needs an HDF5 built with MPI (Debian: libhdf5-openmpi-dev)")
endif()
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(CLP REQUIRED IMPORTED_TARGET clp)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-psabi)
# Lets square roots be vectorised. It changes no result.
add_compile_options(-fno-math-errno)

# What code under src/ and tests/ may use; users of the library see include/ alone.
add_library(dualgraph_internals INTERFACE)
target_include_directories(dualgraph_internals INTERFACE src)
target_compile_definitions(dualgraph_internals INTERFACE DUALGRAPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(dualgraph_internals INTERFACE
  Boost::headers Eigen3::Eigen fmt::fmt HDF5::HDF5 nanoflann::nanoflann
  nlohmann_json::nlohmann_json onnx_proto PkgConfig::CLP PkgConfig::GMP PkgConfig::ZIP ZLIB::ZLIB)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(dualgraph STATIC ${library_sources})
add_library(dualgraph::dualgraph ALIAS dualgraph)
target_include_directories(dualgraph PUBLIC include)
target_compile_features(dualgraph PUBLIC cxx_std_20)
target_link_libraries(dualgraph PUBLIC MPI::MPI_CXX PRIVATE dualgraph_internals)

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(dualgraph_program ${program_sources})
set_target_properties(dualgraph_program PROPERTIES OUTPUT_NAME dualgraph)
target_link_libraries(dualgraph_program PRIVATE
  dualgraph dualgraph_internals Boost::program_options)

if(DUALGRAPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DUALGRAPH_TESTS OR DUALGRAPH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
