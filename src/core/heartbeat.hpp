#pragma once

#include <functional>

#include "unmix/options.hpp"

/// Progress is also the way to cancel, so it must be told often, even by stages that cannot say how far they are.
namespace unmix {

/// Runs `job` on the threads that the options allow. It gets a copy of them, and reports through that.
void with_heartbeat(const Options& options, const std::function<void(const Options&)>& job);

/// Repeats the last report, if this thread runs such a job and none was made for 50 ms. Every parallel loop calls it.
void heartbeat();

}  // namespace unmix
