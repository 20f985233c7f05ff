aggsim_test(sdk ${CMAKE_CURRENT_LIST_DIR} aggsim_sdk aggsim_wire)
