# Every build knows the target, so that it is linted; only DUALGRAPH_FUZZ can link it.
add_executable(dualgraph_fuzz EXCLUDE_FROM_ALL targets.cpp
  ../../src/cli/words.cpp ../../src/cli/config_file.cpp)
target_include_directories(dualgraph_fuzz PRIVATE ..)
target_link_libraries(dualgraph_fuzz PRIVATE dualgraph_command_set dualgraph_internals Boost::program_options)
target_link_options(dualgraph_fuzz PRIVATE -fsanitize=fuzzer)
