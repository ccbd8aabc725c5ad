# Every build knows the target, so that it is linted; only DUALGRAPH_FUZZ can link it.
add_executable(dualgraph_fuzz EXCLUDE_FROM_ALL targets.cpp
  ../../src/cli/arguments.cpp ../../src/cli/config_file.cpp)
target_include_directories(dualgraph_fuzz PRIVATE ..)
target_link_libraries(dualgraph_fuzz PRIVATE dualgraph dualgraph_internals Boost::program_options)
target_link_options(dualgraph_fuzz PRIVATE -fsanitize=fuzzer)
