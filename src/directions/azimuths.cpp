#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/numbers.hpp"
#include "core/statistics.hpp"
#include "directions/placement.hpp"
#include "directions/plane_wave.hpp"
#include "unmix/summary.hpp"

namespace unmix {
namespace {

using directions::PlaneWave;
using Order = std::vector<int>;

// Shares of the delays' variance that a geometry leaves unexplained.
constexpr double suspect_misfit = 0.04;
constexpr double hopeless_misfit = 0.15;
constexpr double delay_error_seconds = 30e-6;

Eigen::VectorXd delays_on(const Order& channels, const Bearing& bearing) {
  Eigen::VectorXd delays(channels.size());
  for (Index m = 0; m < delays.size(); ++m) delays[m] = bearing.delays_seconds[channels[m]];
  return delays.array() - delays.mean();
}

// Those with a position, and a delay for every source that has any.
Order usable_channels(const Summary& summary, const std::vector<std::optional<Position>>& positions) {
  Order channels;
  for (int channel = 0; channel < std::ssize(positions); ++channel) {
    const auto has_delay = [&](const SourceSummary& source) {
      return source.directions.empty() || std::isfinite(source.directions[0].delays_seconds[channel]);
    };
    if (positions[channel] && std::ranges::all_of(summary.sources, has_delay)) channels.push_back(channel);
  }
  return channels;
}

// For each source, the delays at evenly spaced moments of the time for which it was heard: up to one a second.
std::vector<Eigen::VectorXd> samples_of(const Summary& summary, const Order& channels) {
  std::vector<Eigen::VectorXd> samples;
  for (const SourceSummary& source : summary.sources) {
    double total = 0;
    for (const Bearing& bearing : source.directions) total += bearing.heard_seconds;
    const double spacing = std::max(total / 16, std::min(total, 1.0));
    double due = spacing / 2;
    for (const Bearing& bearing : source.directions) {
      for (due -= bearing.heard_seconds; due < 0; due += spacing) samples.push_back(delays_on(channels, bearing));
    }
  }
  return samples;
}

/// How badly the microphones explain the delays, if microphone m is on the channel `order[m]`.
class Misfit {
 public:
  Misfit(const PlaneWave& wave, const std::vector<Eigen::VectorXd>& samples)
      : unexplained_(wave.unexplained()), products_(Eigen::MatrixXd::Zero(unexplained_.rows(), unexplained_.rows())) {
    const double error = static_cast<double>(products_.rows()) * square(delay_error_seconds);
    for (const Eigen::VectorXd& delays : samples)
      products_ += delays.lazyProduct(delays.transpose()) / (delays.squaredNorm() + error);
    products_ /= static_cast<double>(samples.size());
  }

  double operator()(const Order& order) const {
    double sum = 0;
    for (Index a = 0; a < products_.rows(); ++a) {
      for (Index b = 0; b < products_.rows(); ++b) sum += unexplained_(b, a) * products_(order[b], order[a]);
    }
    return sum;
  }

 private:
  Eigen::MatrixXd unexplained_;
  Eigen::MatrixXd products_;
};

// Tries every order of a few microphones, and swaps two at a time of many. Of orders that fit alike, as the turns and
// mirror images of a ring do, it takes the one that moves the fewest.
Order best_order(const Misfit& misfit, const Order& given) {
  Order best = given;
  double least = misfit(given);
  const auto consider = [&](const Order& order) {
    double cost = misfit(order);
    for (std::size_t m = 0; m < order.size(); ++m) cost += order[m] == given[m] ? 0 : 1e-4;
    if (cost >= least) return false;
    least = cost;
    best = order;
    return true;
  };
  if (given.size() <= 8) {
    for (Order order = given; std::next_permutation(order.begin(), order.end());) consider(order);
    return best;
  }
  for (bool improved = true; std::exchange(improved, false);) {
    for (std::size_t a = 0; a < given.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        Order order = best;
        std::swap(order[a], order[b]);
        improved |= consider(order);
      }
    }
  }
  return best;
}

// Why the delays cannot come from these microphones, or nothing.
std::string contradiction(const PlaneWave& wave, const std::vector<Eigen::VectorXd>& samples, const Order& channels) {
  const Misfit misfit(wave, samples);
  Order given(channels.size());
  std::iota(given.begin(), given.end(), 0);
  if (misfit(given) > suspect_misfit) {
    const Order order = best_order(misfit, given);
    if (misfit(order) < std::min(suspect_misfit, misfit(given) / 8)) {
      std::string list;
      for (const int m : order) list += fmt::format("{}{}", list.empty() ? "" : ", ", channels[m] + 1);
      return fmt::format(
          "the channels seem to be in another order. The delays fit if its microphones are channels {}, or a mirror "
          "image of that",
          list);
    }
    if (misfit(given) > hopeless_misfit)
      return "the delays fit no direction. The array has another shape or order, or the sources are within it";
  }
  // Sound from above, or from in front of a line, makes the delays shorter. Nothing makes them longer.
  std::vector<double> lengths(samples.size());
  std::ranges::transform(samples, lengths.begin(), [&](const auto& delays) { return wave.direction(delays).norm(); });
  const double length = quantile(lengths, 0.75);
  if (length > 1.3 || (length < 0.55 && !wave.is_line())) {
    return fmt::format(
        "the delays are those of an array {:.2g} times its size. Check its unit, and radius against diameter", length);
  }
  return "";
}

// Returns why it cannot, or nothing.
std::string locate(Summary& summary, const std::vector<std::optional<Position>>& positions) {
  if (summary.mixing == Mixing::close) return "each source has a microphone of its own, which is no array";
  if (summary.mixing == Mixing::instantaneous) return "the recording was mixed by gains alone, without delays";
  const Order channels = usable_channels(summary, positions);
  const std::vector<Eigen::VectorXd> samples =
      channels.size() < 2 ? decltype(samples)() : samples_of(summary, channels);
  if (samples.empty()) return "no delays could be measured. The microphones must stand together, on one recorder";
  Eigen::MatrixXd rows(channels.size(), 3);
  for (Index m = 0; m < rows.rows(); ++m) rows.row(m) = Eigen::RowVector3d(positions[channels[m]].value().data());
  const PlaneWave wave(rows);
  if (std::string why = contradiction(wave, samples, channels); !why.empty()) return why;
  for (SourceSummary& source : summary.sources) {
    for (Bearing& bearing : source.directions)
      bearing.azimuth_degrees = wave.azimuth_degrees(delays_on(channels, bearing));
  }
  summary.array = {std::vector<std::optional<Position>>(positions.size()), wave.is_line()};
  for (const int channel : channels) summary.array.positions[channel] = positions[channel];
  return "";
}

}  // namespace

void add_azimuths(Summary& summary, const Geometry& geometry) {
  const auto positions = directions::placed(geometry, summary.diagnosis);
  summary.array = {};
  for (SourceSummary& source : summary.sources) {
    for (Bearing& bearing : source.directions) bearing.azimuth_degrees.reset();
  }
  const std::string why = locate(summary, positions);
  if (!why.empty())
    summary.diagnosis.notes.push_back(fmt::format("There are no azimuths from {}: {}.", geometry.name, why));
}

std::optional<double> usual_azimuth(const std::vector<Bearing>& directions) {
  if (directions.empty() || !directions[0].azimuth_degrees) return std::nullopt;
  constexpr double near_degrees = 15;
  double best = 0;
  double longest = 0;
  for (int centre = 0; centre < 360; centre += 5) {
    double seconds = 0;
    double sum = 0;
    for (const Bearing& bearing : directions) {
      const double offset = std::remainder(bearing.azimuth_degrees.value_or(0) - centre, 360);
      const double weight = bearing.heard_seconds * std::max(0.0, 1 - square(offset / near_degrees));
      seconds += weight;
      sum += weight * offset;
    }
    if (seconds > longest) best = centre + sum / seconds;
    longest = std::max(longest, seconds);
  }
  return std::fmod(best + 360, 360);
}

}  // namespace unmix
