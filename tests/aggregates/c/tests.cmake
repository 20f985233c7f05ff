aggsim_test(c ${CMAKE_CURRENT_LIST_DIR} aggsim::c)
