aggsim_test(model coordinator/model aggsim_model)
