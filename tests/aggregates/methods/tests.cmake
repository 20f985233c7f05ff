aggsim_test(methods ${CMAKE_CURRENT_LIST_DIR} aggsim_sdk)
