aggsim_library(fmu .)
target_link_libraries(aggsim_fmu PUBLIC aggsim_solver
                      PRIVATE aggsim_wire aggsim_archive pugixml::pugixml ${CMAKE_DL_LIBS})
