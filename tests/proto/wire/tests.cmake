aggsim_test(wire ${CMAKE_CURRENT_LIST_DIR} aggsim_wire)
