#pragma once

#include "coordinator/model/links.hpp"

// The links between a model and the program that drives it.
namespace aggsim::coordinator {

// Before the links are resolved: joins each outer port of the top file to a port of the driver.
void add_driver_links(const OuterPorts& outer, const Model& model, WrittenLinks& links);

// After that: moves the driver's links out of `model.links`, into their own lists.
void separate_driver_links(Model& model, Mistakes& mistakes);

}  // namespace aggsim::coordinator
