aggsim_test(rules ${CMAKE_CURRENT_LIST_DIR} aggsim_sdk aggsim_sync)
target_sources(test_rules PRIVATE ${CMAKE_CURRENT_LIST_DIR}/random_model.cpp ${CMAKE_CURRENT_LIST_DIR}/sequential.cpp
                                  ${CMAKE_CURRENT_LIST_DIR}/windowed.cpp)
