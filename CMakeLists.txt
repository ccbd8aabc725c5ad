cmake_minimum_required(VERSION 3.22)
project(dualgraph VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "The exact dual graph of a ReLU network, in parallel")

option(DUALGRAPH_TESTS "Build the tests" OFF)
option(DUALGRAPH_UNITY "Compile each folder as one unit: faster from cold, slower after an edit" ON)
option(DUALGRAPH_SANITIZE "Use the address and undefined-behaviour sanitizers" OFF)
option(DUALGRAPH_FUZZ "Build the fuzzer, with clang (see tools/fuzz.sh)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  endif()
endif()

include(tools/packaging/linked_libraries.cmake)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-psabi)
# Lets square roots be vectorised. It changes no result.
add_compile_options(-fno-math-errno)
# An outer project that names no build type would make it many times slower.
add_compile_options($<$<CONFIG:>:-O2>)
if(DUALGRAPH_SANITIZE OR DUALGRAPH_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(DUALGRAPH_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()

# Most of a source's compile time goes into the headers that it shares with its folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DUALGRAPH_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# What code under src/ and tests/ may use; users of the library see include/ alone.
add_library(dualgraph_internals INTERFACE)
target_include_directories(dualgraph_internals INTERFACE src)
target_compile_definitions(dualgraph_internals INTERFACE DUALGRAPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(dualgraph_internals INTERFACE ${dualgraph_linked_libraries}
  Boost::headers Eigen3::Eigen nanoflann::nanoflann nlohmann_json::nlohmann_json)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(dualgraph STATIC ${library_sources})
add_library(dualgraph::dualgraph ALIAS dualgraph)
compile_by_folder(dualgraph)
target_include_directories(dualgraph PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(dualgraph PUBLIC cxx_std_20)
target_link_libraries(dualgraph PUBLIC MPI::MPI_CXX
  PRIVATE $<BUILD_INTERFACE:dualgraph_internals> ${dualgraph_linked_libraries})

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(dualgraph_program ${program_sources})
compile_by_folder(dualgraph_program)
set_target_properties(dualgraph_program PROPERTIES
  OUTPUT_NAME dualgraph INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(dualgraph_program PRIVATE
  dualgraph dualgraph_internals Boost::program_options)

if(PROJECT_IS_TOP_LEVEL)
  include(tools/packaging/install.cmake)
else()
  set_target_properties(dualgraph_program PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(DUALGRAPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DUALGRAPH_TESTS OR DUALGRAPH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
