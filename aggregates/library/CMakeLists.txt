aggsim_library(library . pool station)
target_link_libraries(aggsim_library PUBLIC aggsim_solver PRIVATE ${UTF8PROC_LIBRARY})
