enable_language(C)  # FindHDF5 needs it.
include(${CMAKE_CURRENT_LIST_DIR}/linked_libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dualgraph-targets.cmake)
