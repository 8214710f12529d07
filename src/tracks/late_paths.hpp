#pragma once

#include "tracks/band.hpp"

namespace unmix {

/// What is known of one track's sound in another before any filter is fitted.
struct Link {
  int from = 0;
  int to = 0;
  double bleed = 0;     ///< The share of the power of `from` that `to` has, when that is all that it has.
  Index lag = 0;        ///< In frames.
  double evidence = 0;  ///< What that lag explains of the track, over what others do by chance.
};

/// Null if there is none.
const Link* link_between(int from, int to, const std::vector<Link>& links);
/// Whether a link is as late as the one back is early, so that the two are one sound seen from both ends.
bool is_mirrored(const Link& link, const std::vector<Link>& links);

/// Finds by how many frames the sound of each link comes late, or early: on a line, from a loudspeaker or through a
/// radio link. That is 0 unless another lag is clearly better, and `reach` at most. Where a late link changes what the
/// levels mean, the bleed is measured anew. `band` holds the `runs` one after another.
void find_lags(const Band& band, const std::vector<Range>& runs, Index reach, std::vector<Link>& links);

}  // namespace unmix
