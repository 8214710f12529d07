#include "walking/paths.hpp"

#include <Eigen/LU>
#include <array>

#include "core/statistics.hpp"

namespace unmix {
namespace {

constexpr int beam_width = 12;
constexpr int stray = most_walkers;  // The owner of a measurement that is nobody's.

// A Kalman filter on a talker's arrivals and their speed, in spans. Every microphone has the same covariance.
struct Track {
  Arrivals place = Arrivals::Zero();
  Arrivals speed = Arrivals::Zero();
  Eigen::Matrix2f covariance{{1, 0}, {0, 0.1F}};
};

struct Hypothesis {
  std::array<Track, most_walkers> tracks;
  double score = 0;
  double fit = 0;    // The score, but for the odds of who speaks next.
  int last = stray;  // Who was sighted last.
};

// How a hypothesis came from one before it.
struct Step {
  std::uint8_t parent = 0;
  std::uint8_t owner = stray;
};

class Tracker {
 public:
  Tracker(const DelayMeasurements& measurements, int talkers) : measurements_(measurements), talkers_(talkers) {
    std::vector<float> squares{0};
    for (const DelayMeasurement& measurement : measurements.all)
      squares.push_back(mean_square_of(measurement.arrivals));
    span_ = std::max(100.0F, std::sqrt(quantile(squares, 0.85)));
  }

  float span() const { return span_; }

  // Who made each measurement, and the score of that.
  std::pair<std::vector<int>, double> owners() const {
    std::vector<Hypothesis> beam(1);
    std::vector<std::array<Step, beam_width>> steps(measurements_.all.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Eigen::Matrix2f motion =
          motion_over(measurements_.all[i].frame - measurements_.all[i - (i > 0 ? 1 : 0)].frame);
      for (Hypothesis& hypothesis : beam) {
        for (int k = 0; k < talkers_; ++k) predict(hypothesis.tracks[k], motion);
      }
      beam = branch(beam, measurements_.all[i], steps[i]);
    }
    std::vector<int> owners(steps.size());
    for (Index i = std::ssize(steps) - 1, at = 0; i >= 0; at = steps[i--][at].parent) owners[i] = steps[i][at].owner;
    return {owners, beam[0].fit};
  }

  // By Rauch, Tung and Striebel's backward pass.
  void smooth(std::vector<DelayMeasurement>& points) const {
    std::vector<Track> tracks(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i > 0) predict(tracks[i] = tracks[i - 1], motion_over(points[i].frame - points[i - 1].frame));
      correct(tracks[i], points[i]);
    }
    for (Index i = std::ssize(points) - 2; i >= 0; --i) {
      const Eigen::Matrix2f motion = motion_over(points[i + 1].frame - points[i].frame);
      Track ahead = tracks[i];
      predict(ahead, motion);
      const Eigen::Matrix2f gain = tracks[i].covariance * motion.transpose() * ahead.covariance.inverse();
      const Arrivals off = tracks[i + 1].place - ahead.place;
      const Arrivals faster = tracks[i + 1].speed - ahead.speed;
      tracks[i].place += gain(0, 0) * off + gain(0, 1) * faster;
      tracks[i].speed += gain(1, 0) * off + gain(1, 1) * faster;
    }
    for (std::size_t i = 0; i < points.size(); ++i) points[i].arrivals = tracks[i].place * span_;
  }

 private:
  float mean_square_of(const Arrivals& arrivals) const { return mean_square(arrivals, measurements_.microphones); }

  // Speed is forgotten over some seconds.
  static Eigen::Matrix2f motion_over(Index frames) {
    constexpr float memory_seconds = 2;
    const float kept = std::exp(-static_cast<float>(frames) * measurement_seconds / memory_seconds);
    return Eigen::Matrix2f{{1, memory_seconds * (1 - kept)}, {0, kept}};
  }

  // Someone who walks is likelier to change speed than someone who stands.
  void predict(Track& track, const Eigen::Matrix2f& motion) const {
    const float seconds = motion(0, 1);
    const float change = (0.02F + 0.5F * std::min(1.0F, mean_square_of(track.speed))) * seconds;
    track.place += seconds * track.speed;
    track.speed *= motion(1, 1);
    track.covariance = motion * track.covariance * motion.transpose() +
                       change * Eigen::Matrix2f{{square(seconds) / 3, seconds / 2}, {seconds / 2, 1}};
  }

  float noise_of(const DelayMeasurement& measurement) const {
    constexpr float error_microseconds = 72;  // Each of these is for a strength of 1.
    constexpr float error_spans = 0.12F;
    return square((error_microseconds / span_ + error_spans) / std::min(measurement.strength, 10.0F));
  }

  void correct(Track& track, const DelayMeasurement& measurement) const {
    const Eigen::Vector2f gain = track.covariance.col(0) / (track.covariance(0, 0) + noise_of(measurement));
    const Arrivals off = measurement.arrivals / span_ - track.place;
    track.place += gain[0] * off;
    track.speed += gain[1] * off;
    track.covariance -= (gain * track.covariance.row(0)).eval();
  }

  // The log odds that a track made the measurement, against a stray. A pair tells one angle, and an array two.
  float odds_of(const Track& track, const DelayMeasurement& measurement) const {
    const float angles = measurements_.microphones == 2 ? 1 : 2;
    const float variance = track.covariance(0, 0) + noise_of(measurement);
    const float off = mean_square_of(measurement.arrivals / span_ - track.place) / variance;
    return 2 - angles / 2 * std::log(variance) - 4 * std::log1p(off / 8);  // Echoes give the errors long tails.
  }

  // Whether the future would treat both alike, whoever is who.
  bool are_alike(const Hypothesis& a, const Hypothesis& b) const {
    return std::all_of(a.tracks.begin(), a.tracks.begin() + talkers_, [&](const Track& one) {
      return std::any_of(b.tracks.begin(), b.tracks.begin() + talkers_, [&](const Track& other) {
        return mean_square_of(one.place - other.place) < square(0.05F) &&
               mean_square_of(one.speed - other.speed) < square(0.15F);
      });
    });
  }

  std::vector<Hypothesis> branch(const std::vector<Hypothesis>& beam, const DelayMeasurement& measurement,
                                 std::array<Step, beam_width>& steps) const {
    constexpr double hopeless = 25;
    const float change_of_talker = std::log(0.3F / static_cast<float>(std::max(1, talkers_ - 1)));
    const float same_talker = talkers_ > 1 ? std::log(0.7F) : 0;
    std::vector<std::pair<double, Step>> ways;
    for (int parent = 0; parent < std::ssize(beam); ++parent) {
      const Hypothesis& from = beam[parent];
      const auto add = [&](int owner, float odds) {
        ways.emplace_back(from.score + odds, Step{static_cast<std::uint8_t>(parent), static_cast<std::uint8_t>(owner)});
      };
      add(stray, 0);
      for (int k = 0; k < talkers_; ++k) {
        const float odds = odds_of(from.tracks[k], measurement) + (k == from.last ? same_talker : change_of_talker);
        if (odds > -5) add(k, odds);
      }
    }
    std::ranges::stable_sort(ways, std::greater(), [](const auto& way) { return way.first; });
    std::vector<Hypothesis> next;
    next.reserve(beam_width);
    for (const auto& [score, step] : ways) {
      if (next.size() == beam_width || score < ways[0].first - hopeless) break;
      Hypothesis child = beam[step.parent];
      child.score = score;
      if (step.owner != stray) {
        child.last = step.owner;
        child.fit += odds_of(child.tracks[step.owner], measurement);
        correct(child.tracks[step.owner], measurement);
      }
      if (std::ranges::any_of(next, [&](const Hypothesis& better) { return are_alike(child, better); })) continue;
      steps[next.size()] = step;
      next.push_back(child);
    }
    return next;
  }

  const DelayMeasurements& measurements_;
  int talkers_;
  float span_;
};

}  // namespace

Arrivals Path::at(double frame) const {
  if (points.empty()) return Arrivals::Zero();
  const auto after = std::ranges::upper_bound(points, static_cast<Index>(frame), {}, &DelayMeasurement::frame);
  if (after == points.begin()) return after->arrivals;
  const DelayMeasurement& before = after[-1];
  if (after == points.end()) return before.arrivals;
  const double share = (frame - static_cast<double>(before.frame)) / static_cast<double>(after->frame - before.frame);
  return before.arrivals + static_cast<float>(share) * (after->arrivals - before.arrivals);
}

std::span<const DelayMeasurement> Path::within(Index first, Index end) const {
  const auto from = std::ranges::lower_bound(points, first, {}, &DelayMeasurement::frame);
  return {from, std::ranges::lower_bound(from, points.end(), end, {}, &DelayMeasurement::frame)};
}

Paths follow(const DelayMeasurements& measurements, int talkers) {
  const Tracker tracker(measurements, talkers);
  const auto [owners, score] = tracker.owners();
  Paths paths{std::vector<Path>(talkers), static_cast<float>(score / static_cast<double>(owners.size() + 1)),
              tracker.span()};
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] != stray) paths.talkers[owners[i]].points.push_back(measurements.all[i]);
  }
  for (Path& path : paths.talkers) tracker.smooth(path.points);
  return paths;
}

}  // namespace unmix
