aggsim_test(c ${CMAKE_CURRENT_LIST_DIR} aggsim::c)

# For tests/e2e/test_languages.py.
add_executable(test-c-twins ${CMAKE_CURRENT_LIST_DIR}/twins.c)
target_link_libraries(test-c-twins PRIVATE aggsim::c)
aggsim_add_aggregate(test-placing SOURCES ${CMAKE_CURRENT_LIST_DIR}/placing.cpp)
set_target_properties(test-c-twins test-placing PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
