aggsim_test(engine coordinator/engine aggsim_engine)
