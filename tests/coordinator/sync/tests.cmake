aggsim_test(sync ${CMAKE_CURRENT_LIST_DIR} aggsim_sync)
