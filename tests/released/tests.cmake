# The programs of 0.1.0, built against today's SDK.
aggsim_add_aggregate(released-queue SOURCES ${CMAKE_CURRENT_LIST_DIR}/0.1.0/queue.cpp)
aggsim_add_aggregate(released-workshop SOURCES ${CMAKE_CURRENT_LIST_DIR}/0.1.0/workshop.cpp)
add_executable(released-c-queue ${CMAKE_CURRENT_LIST_DIR}/0.1.0/queue.c)
target_link_libraries(released-c-queue PRIVATE aggsim::c)
set_target_properties(released-queue released-workshop released-c-queue
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
