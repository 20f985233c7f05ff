aggsim_library(solver .)
target_link_libraries(aggsim_solver PUBLIC aggsim_sdk)
# An installed tree has its own copies.
foreach(library ${CVODE_LIBRARY} ${KINSOL_LIBRARY})
  cmake_path(GET library FILENAME name)
  target_link_libraries(aggsim_solver PRIVATE $<BUILD_INTERFACE:${library}>
                        $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/aggsim/${name}>)
endforeach()
