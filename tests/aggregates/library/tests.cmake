aggsim_test(library ${CMAKE_CURRENT_LIST_DIR} aggsim_library)
