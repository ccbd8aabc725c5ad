# Every build knows the targets, so that they are linted; only DUALGRAPH_FUZZ compiles them.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL targets.cpp)
target_include_directories(fuzz_targets PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fuzz_targets PUBLIC dualgraph_internals MPI::MPI_CXX Boost::program_options)

if(DUALGRAPH_FUZZ)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB_RECURSE readers CONFIGURE_DEPENDS ${src}/io/*.cpp ${src}/network/*.cpp)
  list(FILTER readers EXCLUDE REGEX
    "/(forward|graph_export|graph_rows|graph_writer|output_file|problem|result_file|signal_cleanup)\\.cpp$")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_targets PUBLIC -O1 -gline-tables-only ${sanitizers})
  add_executable(dualgraph_fuzz ${readers} ${src}/core/sign_vector.cpp ${src}/core/text.cpp
    ${src}/parallel/communicator.cpp ${src}/cli/arguments.cpp ${src}/cli/config_file.cpp)
  target_link_libraries(dualgraph_fuzz PRIVATE fuzz_targets)
  target_link_options(dualgraph_fuzz PRIVATE ${sanitizers})
endif()
