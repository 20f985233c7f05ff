aggsim_test(results coordinator/results aggsim_results)
