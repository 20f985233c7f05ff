#pragma once

// All that an aggregate's author needs. Tests add <aggsim/bench.hpp>.
#include <aggsim/activity.hpp>
#include <aggsim/aggregate.hpp>
#include <aggsim/attribute_flow.hpp>
#include <aggsim/condition.hpp>
#include <aggsim/container.hpp>
#include <aggsim/entity.hpp>
#include <aggsim/event.hpp>
#include <aggsim/grouped_event.hpp>
#include <aggsim/link_rules.hpp>
#include <aggsim/loans.hpp>
#include <aggsim/param.hpp>
#include <aggsim/port_units.hpp>
#include <aggsim/ports.hpp>
#include <aggsim/process.hpp>
#include <aggsim/resource.hpp>
#include <aggsim/serve.hpp>
#include <aggsim/solver.hpp>
#include <aggsim/statistics.hpp>
#include <aggsim/store.hpp>
#include <aggsim/whereabouts.hpp>
