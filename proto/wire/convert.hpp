#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <aggsim/clock.hpp>
#include <aggsim/figures.hpp>
#include <aggsim/setting.hpp>

#include "proto/core/window.hpp"

// Between the protocol's messages and plain values. Each `read` throws Error for a message that no
// correct peer sends.
namespace aggsim::wire {

void write(Duration duration, v1::Time& message);
inline void write(Time time, v1::Time& message) { write(time.since_start(), message); }
Time read(const v1::Time& message);

void write(Tag tag, v1::Tag& message);
Tag read(const v1::Tag& message);

void write(Period period, v1::Period& message);
Period read(const v1::Period& message);

void write(const Clock& clock, v1::Clock& message);
Clock read(const v1::Clock& message);

void write(const Setting& setting, v1::Setting& message);
Setting read(const v1::Setting& message);

void write(const Figures& figures, v1::Statistic& message);
Figures read(const v1::Statistic& message);

// These move the payloads out of their source, which must be overwritten before it is used again.
void write(Advance& window, v1::Advance& message);
void read(v1::Advance& message, Advance& window);
void write(Report& report, v1::Report& message);
void read(v1::Report& message, Report& report);

}  // namespace aggsim::wire
