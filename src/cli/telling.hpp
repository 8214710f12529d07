#pragma once

#include "unmix/job.hpp"

namespace unmix::cli {

/// How a result is told.
struct Telling {
  bool json = false;
  bool quiet = false;
};

/// Notes on standard error, then the result on standard output.
void tell(const JobResult& result, const Telling& telling);
void tell(const EachResult& each, const Telling& telling);

}  // namespace unmix::cli
