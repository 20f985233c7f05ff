set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_executable(bare_zeromq bare_zeromq.cpp)
target_link_libraries(bare_zeromq PRIVATE PkgConfig::zmq)

add_executable(bare_shared_memory bare_shared_memory.cpp)

# SystemC links only with the standard that its library was built for.
pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc)
add_executable(line_systemc line_systemc.cpp)
set_target_properties(line_systemc PROPERTIES CXX_STANDARD 17)
target_link_libraries(line_systemc PRIVATE PkgConfig::systemc)
