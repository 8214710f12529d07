#pragma once

#include "python/arrays.hpp"
#include "python/gil.hpp"
#include "unmix/options.hpp"

namespace unmix::python {

/// For a job that runs without the GIL: passes progress on to `callback`, unless that is None, and lets Ctrl-C
/// cancel the job. The caller keeps `callback` alive.
Progress interruptible(nb::handle callback = {});

template <class Settings>
Settings watched(Settings settings, nb::handle callback = {}) {
  settings.progress = interruptible(callback);
  return settings;
}

void bind_live(nb::module_& module);
void bind_sound(nb::module_& module);
void bind_tables(nb::module_& module);

}  // namespace unmix::python
