aggsim_test(core ${CMAKE_CURRENT_LIST_DIR} aggsim_core)
