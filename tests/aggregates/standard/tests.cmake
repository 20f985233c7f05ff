# A host of tests/e2e/test_shared_processes.py.
aggsim_add_aggregate(own-station SOURCES ${CMAKE_CURRENT_LIST_DIR}/own_station.cpp)
target_link_libraries(own-station PRIVATE aggsim::library)
set_target_properties(own-station PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
