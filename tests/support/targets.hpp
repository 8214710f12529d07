#pragma once

#include <doctest/doctest.h>

#include <string>

#include "kernels/dispatch.hpp"

namespace unmix::test {

/// Runs `check` once with the kernels dispatched to each instruction set that this CPU has.
template <class Check>
void on_every_target(const Check& check) {
  const kernels::InstructionSet best = kernels::instruction_set();
  for (int target = 0; target <= static_cast<int>(best); ++target) {
    INFO("target ", std::string(kernels::instruction_set_names[target]));
    kernels::instruction_set() = static_cast<kernels::InstructionSet>(target);
    check();
  }
}

}  // namespace unmix::test
