#pragma once

namespace unmix::cli {

/// Makes Ctrl-C and its kin remove unfinished outputs before the program dies of them.
void clean_up_on_signals();

/// For sound that cannot be had again: from now on those signals only set `was_interrupted`, so that the files can be
/// finished as usual.
void carry_on_after_signals();
bool was_interrupted();

}  // namespace unmix::cli
