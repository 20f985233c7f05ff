aggsim_test(units coordinator/units aggsim_binding)
