# Each folder is a layer, which may use only the layers that it names. docs/development.md says
# what each is for.

add_library(dualgraph_settings INTERFACE)
target_include_directories(dualgraph_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(dualgraph_settings INTERFACE DUALGRAPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(dualgraph_settings INTERFACE
  Boost::headers Eigen3::Eigen fmt::fmt nanoflann::nanoflann nlohmann_json::nlohmann_json)

# Usage: add_layer(FOLDER LIBRARY [USES FOLDER...] [WITH TARGET...])
# The folder is compiled against links to itself and to the folders that it uses, and not against
# src. So any other #include fails, even one that comes through another header.
function(add_layer folder library)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "USES;WITH")
  set(view ${CMAKE_CURRENT_BINARY_DIR}/layers/${folder})
  file(REMOVE_RECURSE ${view})
  file(MAKE_DIRECTORY ${view})
  foreach(used ${folder} ${layer_USES})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${used} ${view}/${used} SYMBOLIC)
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(dualgraph_${folder} OBJECT ${sources})
  compile_by_folder(dualgraph_${folder})
  target_include_directories(dualgraph_${folder} PRIVATE ${view})
  target_link_libraries(dualgraph_${folder} PRIVATE dualgraph_settings ${layer_WITH})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:dualgraph_${folder}>)
endfunction()

# The engine has the values and the jobs. The whole library adds files and MPI.
add_library(dualgraph_engine STATIC)
add_library(dualgraph::engine ALIAS dualgraph_engine)
set_target_properties(dualgraph_engine PROPERTIES EXPORT_NAME engine)
target_include_directories(dualgraph_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(dualgraph_engine PUBLIC cxx_std_20)
target_link_libraries(dualgraph_engine PRIVATE ${dualgraph_engine_libraries})

add_library(dualgraph STATIC)
add_library(dualgraph::dualgraph ALIAS dualgraph)
target_link_libraries(dualgraph PUBLIC dualgraph_engine MPI::MPI_CXX PRIVATE ${dualgraph_file_libraries})

add_library(dualgraph_command_set STATIC EXCLUDE_FROM_ALL)
target_link_libraries(dualgraph_command_set PUBLIC dualgraph)

add_executable(dualgraph_program)
set_target_properties(dualgraph_program PROPERTIES OUTPUT_NAME dualgraph INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(dualgraph_engine dualgraph dualgraph_program PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(dualgraph_program PRIVATE dualgraph_command_set Boost::program_options)

add_layer(core dualgraph_engine WITH PkgConfig::DEFLATE PkgConfig::GMP ZLIB::ZLIB)
add_layer(system dualgraph_engine USES core)
add_layer(network dualgraph_engine USES core)
add_layer(lp dualgraph_engine USES core)
add_layer(enumeration dualgraph_engine USES core network)
add_layer(arrangement dualgraph_engine USES core network lp enumeration)
add_layer(cells dualgraph_engine USES core network lp enumeration arrangement)
add_layer(region dualgraph_engine USES core network lp enumeration arrangement cells)
add_layer(reference dualgraph_engine USES core network enumeration WITH PkgConfig::CLP)
add_layer(search dualgraph_engine USES core network lp enumeration arrangement cells region reference)
add_layer(complex dualgraph_engine USES core)
add_layer(topology dualgraph_engine USES core network)

add_layer(parallel dualgraph_engine USES core)
add_layer(graph dualgraph_engine USES core enumeration parallel)
add_layer(results dualgraph_engine USES core network parallel)
add_layer(verify dualgraph_engine USES core network results)
add_layer(jobs dualgraph_engine USES core system network lp enumeration arrangement cells region
  search complex topology parallel graph results verify)

add_layer(mpi dualgraph USES system parallel WITH MPI::MPI_CXX)
add_layer(io dualgraph USES core system network parallel results mpi
  WITH MPI::MPI_CXX ${dualgraph_file_libraries})
add_layer(compat dualgraph USES parallel WITH MPI::MPI_CXX)

# The commands reach the jobs only through include/dualgraph.
add_layer(commands dualgraph_command_set USES core network parallel results io)
add_layer(cli dualgraph_program USES core parallel mpi io commands WITH Boost::program_options)

if(DUALGRAPH_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 REQUIRED CONFIG)
  Python_add_library(dualgraph_extension MODULE WITH_SOABI)
  set_target_properties(dualgraph_extension PROPERTIES
    OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
  # conda-forge has ONNX's messages in two libraries, and Protobuf aborts if a process loads both.
  # Python's onnx loads this one, so it comes first, and the other is then not needed.
  target_link_libraries(dualgraph_extension PRIVATE
    dualgraph_command_set dualgraph ${dualgraph_onnx_prefix}onnx)
  target_link_options(dualgraph_extension PRIVATE LINKER:--as-needed)
  # Its copies of Eigen, fmt and the like must not meet those of another extension.
  target_link_options(dualgraph_extension PRIVATE LINKER:--exclude-libs,ALL)
  add_layer(python dualgraph_extension USES core network parallel results io commands
    WITH pybind11::headers Python::Module)
  set_target_properties(dualgraph_python PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()

# The tests see every layer.
add_library(dualgraph_internals INTERFACE)
target_include_directories(dualgraph_internals INTERFACE .)
target_link_libraries(dualgraph_internals INTERFACE dualgraph_settings ${dualgraph_engine_libraries} ${dualgraph_file_libraries})
