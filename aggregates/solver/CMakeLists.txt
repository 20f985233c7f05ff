aggsim_library(solver .)
target_link_libraries(aggsim_solver PUBLIC aggsim_sdk PRIVATE ${CVODE_LIBRARY} ${KINSOL_LIBRARY})
