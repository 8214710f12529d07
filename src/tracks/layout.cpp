#include "tracks/layout.hpp"

#include "tracks/layout_weights.hpp"

namespace unmix {
namespace {

// A channel that is merely late seems isolated at no lag, so the links know better than the levels.
double isolation_db(int a, int b, const TrackOwners& owners, const std::vector<Link>& links) {
  const Link* there = link_between(a, b, links);
  const Link* back = link_between(b, a, links);
  if (there == nullptr || back == nullptr) return owners.isolation_db(a, b);
  return -decibels(there->bleed) - decibels(back->bleed);
}

// Where sound comes whole frames late, either way, the delays are not those of the air between two microphones.
double delay_ms(int from, int to, const TrackOwners& owners, const std::vector<Link>& links) {
  const auto is_late = [](const Link* link) { return link != nullptr && link->lag != 0; };
  return is_late(link_between(from, to, links)) || is_late(link_between(to, from, links))
             ? NAN
             : 1e3 * owners.delay(from, to);
}

double envelope_correlation(const LevelProbes& probes, int a, int b) {
  Eigen::ArrayX2d levels(probes.count(), 2);
  Index known = 0;
  for (Index probe = 0; probe < probes.count(); ++probe) {
    levels.row(known) << std::sqrt(probes.power(0, a)[probe]), std::sqrt(probes.power(0, b)[probe]);
    if (levels.row(known).allFinite()) ++known;
  }
  if (known == 0) return 0;
  const Eigen::MatrixX2d changes = levels.topRows(known).rowwise() - levels.topRows(known).colwise().mean();
  return changes.col(0).normalized().dot(changes.col(1).normalized());
}

// A value past these bounds tells no more, and one that is not a number counts as the greatest.
double bounded(double value, double least, double most) { return std::fmax(least, std::fmin(value, most)); }

}  // namespace

LayoutFeatures layout_features_of(const LevelProbes& probes, const TrackOwners& owners, const std::vector<Link>& links,
                                  bool separate_files) {
  constexpr double most_isolation_db = 45;
  const auto count = static_cast<double>(owners.all().size());
  const double pairs = count * (count - 1) / 2;
  LayoutFeatures features{.owners = std::log(count),
                          .half_sourceless = probes.channels() >= 2 * count ? 1.0 : 0.0,
                          .separate_files = separate_files ? 1.0 : 0.0};
  for (const int a : owners.all()) {
    features.leading += static_cast<double>(owners.leading(a).size()) / static_cast<double>(probes.count());
    for (const int b : owners.all()) {
      if (b <= a) continue;
      const double there_ms = delay_ms(a, b, owners, links);
      const double back_ms = delay_ms(b, a, owners, links);
      const double round_trip_ms = std::abs(there_ms + back_ms);
      // A directional microphone that faces away from a source hears a reflection first, which lengthens one delay.
      // Between files only the sum is free of the clocks' offset.
      const double shorter_ms = separate_files ? NAN : std::fmin(std::abs(there_ms), std::abs(back_ms));
      features.isolation += std::log(bounded(isolation_db(a, b, owners, links), 3, most_isolation_db)) / pairs;
      features.spacing += bounded(std::fmin(shorter_ms, round_trip_ms / 2), 0.3, 1.5) / pairs;
      features.round_trip += std::log(std::isnan(round_trip_ms) ? 5 : bounded(round_trip_ms, 0.5, 10)) / pairs;
      features.unknown_delay += std::isnan(round_trip_ms) ? 1 / pairs : 0;
      features.envelope_correlation += envelope_correlation(probes, a, b) / pairs;
    }
  }
  features.sourceless_bleed = (1 - count / probes.channels()) * (std::log(most_isolation_db) - features.isolation);
  const auto is_late_echo = [&](const Link& link) { return link.lag != 0 && !is_mirrored(link, links); };
  features.late_echo = std::ranges::any_of(links, is_late_echo) ? 1 : 0;
  return features;
}

double log_odds_of_tracks(const LayoutFeatures& features) {
  double sum = layout_bias;
  for (const auto& [name, field] : layout_features) sum += layout_weights.*field * features.*field;
  return sum;
}

}  // namespace unmix
