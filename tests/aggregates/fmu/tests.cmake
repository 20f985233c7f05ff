# The FMUs of tests/e2e/test_fmu.py.
foreach(version 2 3)
  aggsim_add_fmu(gadget${version} ${version} ${CMAKE_CURRENT_LIST_DIR}/fmi${version}/interface.c
                 ${CMAKE_CURRENT_LIST_DIR}/fmi${version} ${PROJECT_BINARY_DIR}/tests/gadget${version}.fmu)
  target_sources(gadget${version}_binary PRIVATE ${CMAKE_CURRENT_LIST_DIR}/gadget.c)
endforeach()

# That of tests/e2e/test_fmu_time.py.
aggsim_add_fmu(timer 3 ${CMAKE_CURRENT_LIST_DIR}/timer/timer.c ${CMAKE_CURRENT_LIST_DIR}/timer
               ${PROJECT_BINARY_DIR}/tests/timer.fmu)
