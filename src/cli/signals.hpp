#pragma once

namespace unmix::cli {

/// Makes every signal that is sent to end the program remove its unfinished outputs first.
void clean_up_on_signals();
/// Never returns if such a signal has come, so that the program dies of it, and not of the failure that it caused.
void yield_to_fatal_signal();

/// For sound that cannot be had again: from now on Ctrl-C, SIGTERM and SIGHUP only set `was_interrupted`, so that the
/// files can be finished as usual.
void carry_on_after_signals();
bool was_interrupted();

}  // namespace unmix::cli
