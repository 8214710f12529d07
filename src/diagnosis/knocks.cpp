#include <algorithm>
#include <cmath>

#include "core/as_vector.hpp"
#include "diagnosis/faults.hpp"

namespace unmix {
namespace {

constexpr double longest_seconds = 1;

/// For each channel: its power over the most that any other has at about that time, each relative to its `loud`.
Eigen::ArrayXXd leads_of(const Blocks& blocks, const std::vector<int>& channels, const Eigen::ArrayXd& loud) {
  const Index count = blocks.count();
  const auto spread = [&](int c) {
    Track level = blocks.power.col(c) / loud[c];
    const Track before = level;
    level.tail(count - 1) = level.tail(count - 1).max(before.head(count - 1));
    level.head(count - 1) = level.head(count - 1).max(before.tail(count - 1));
    return level;
  };
  Track most = Track::Constant(count, 1e-12);
  Track second = most;
  for (const int c : channels) {
    const Track level = spread(c);
    second = second.max(most.min(level));
    most = most.max(level);
  }
  Eigen::ArrayXXd leads(count, loud.size());
  for (const int c : channels) leads.col(c) = blocks.power.col(c) / loud[c] / (spread(c) == most).select(second, most);
  return leads;
}

/// The means of each `size` samples.
Eigen::ArrayXd decimated(const Eigen::ArrayXd& samples, Index size) {
  return samples.head(samples.size() / size * size).reshaped(size, Eigen::AutoSize).colwise().mean();
}

/// Whether the sound peaks within 20 ms and is fading within 80, as no syllable does.
bool is_percussive(const Eigen::ArrayXd& samples, int rate) {
  const Track power = decimated((samples - samples.mean()).square(), std::max(1, rate / 100));
  Index at = 0;
  const double peak = power.maxCoeff(&at);
  const Range body = runs_of(power >= peak / 4, power.size()).front();
  return body.first >= 4 && at - body.first < 2 && body.count < 8 &&
         power.segment(body.first - 4, 3).mean() < peak / 20;
}

/// Whether the sound repeats at the pitch of a voice.
bool has_pitch(const Eigen::ArrayXd& samples, int rate) {
  // At about 4 kHz, without hisses, and without the tilt that makes any rumble resemble itself.
  const Eigen::ArrayXd slow = decimated(samples, std::max(1, rate / 4000));
  const Index size = slow.size() - 2;
  const Eigen::ArrayXd dull = slow.head(size) + 2 * slow.segment(1, size) + slow.tail(size);
  const Eigen::VectorXd band = dull.tail(size - 3) - dull.head(size - 3);
  constexpr Index frame = 120;
  constexpr Index shortest_period = 8;
  constexpr Index longest_period = 60;
  constexpr double least_correlation = 0.55;  // Noises have under 0.5, and syllables over 0.65.
  double excess = 0;
  for (Index at = 0; at + frame + longest_period <= band.size(); at += frame) {
    const auto now = band.segment(at, frame);
    double best = 0;
    for (Index period = shortest_period; period <= longest_period; ++period) {
      const auto later = band.segment(at + period, frame);
      best = std::max(best, now.dot(later) / (now.norm() * later.norm() + 1e-300));
    }
    excess += now.squaredNorm() * (best - least_correlation);
  }
  return excess > 0;
}

/// Someone who seldom speaks is as rare and as alone on their microphone as a knock is, but sounds different.
bool sounds_like_a_knock(const Recording& recording, const Blocks& blocks, int channel, Range run) {
  if (blocks.seconds(run.count - 1) > longest_seconds) return false;
  const Index margin = recording.rate() / 6;
  const Index frames = run.count * blocks.frames;
  const Audio audio = recording.excerpt(run.first * blocks.frames - margin, frames + 2 * margin);
  const Eigen::ArrayXd samples = as_vector(audio[channel]).cast<double>();
  return is_percussive(samples, recording.rate()) ||
         !has_pitch(samples.segment(margin, frames + margin / 3), recording.rate());
}

/// More than a few are an instrument.
bool are_accidents(const std::vector<Range>& runs, const Recording& recording) {
  return static_cast<double>(runs.size()) <= 4 + recording.seconds() / 10;
}

}  // namespace

std::vector<Fault> find_pops(const Blocks& blocks, const std::vector<int>& channels) {
  std::vector<Fault> faults;
  for (const int c : channels) {
    const Track centred = blocks.mean.col(c) - quantile(blocks.mean.col(c), 0.5);
    const Track excursion = moving_mean(centred, blocks.count_in(0.04)).abs();
    const double usual = quantile(excursion, 0.75);
    const double loud = std::sqrt(blocks.loud(c));
    const Marks settling = excursion > std::max(0.03 * loud, 3 * usual);
    const Marks above_sound = excursion.square() > moving_mean(blocks.power.col(c), blocks.count_in(0.04));
    for (const Range& core : runs_of(above_sound && excursion > std::max(loud, 10 * usual))) {
      if (blocks.seconds(core.count - 1) > longest_seconds) continue;
      faults.push_back(blocks.fault(c, grown(core, settling, blocks.count_in(0.5)), Fault::Kind::knock));
    }
  }
  return faults;
}

std::vector<Fault> find_knocks(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels,
                               const std::vector<Fault>& known) {
  Eigen::ArrayXd loud = Eigen::ArrayXd::Zero(recording.channels());
  for (const int c : channels) loud[c] = blocks.loud(c) + 1e-300;
  const Eigen::ArrayXXd leads = leads_of(blocks, channels, loud);
  Marks all_trusted = Marks::Constant(blocks.count(), true);
  Eigen::ArrayXd usual_leads = Eigen::ArrayXd::Zero(recording.channels());
  for (const int c : channels) {
    all_trusted = all_trusted && blocks.trusted(c, known);
    usual_leads[c] = quantile(leads.col(c)(blocks.peaks(c)), 0.85);
  }
  const bool hear_alike = usual_leads.maxCoeff() < 4 && loud(channels).minCoeff() > 0.1 * loud.maxCoeff();

  std::vector<Fault> faults;
  for (const int c : channels) {
    const auto power = blocks.power.col(c);
    const Marks alone = all_trusted && leads.col(c) > (hear_alike ? 4 * std::max(1.0, usual_leads[c]) : 4);
    const double least_alone = hear_alike ? 0.1 * loud[c] : 5 * loud.maxCoeff();
    const Marks suspect = power > 30 * loud.maxCoeff() || (alone && power > least_alone);
    const std::vector<Range> runs = runs_of(suspect && blocks.trusted(c, known), blocks.count_in(0.2));
    if (!are_accidents(runs, recording)) continue;
    const Marks ringing = power > loud[c] || (leads.col(c) > 3 && power > 0.01 * loud[c]);
    for (const Range& core : runs) {
      if (!sounds_like_a_knock(recording, blocks, c, core)) continue;
      Range run = grown(core, ringing, blocks.count_in(0.3));
      run.count = std::min(run.count + blocks.count_in(0.06), blocks.count() - run.first);
      faults.push_back(blocks.fault(c, run, Fault::Kind::knock));
    }
  }
  return faults;
}

std::vector<Fault> find_bumps(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels) {
  constexpr double least_rumble = 0.005;  // Of the power. Hardly any syllable has so much.
  Track lead = Track::Constant(blocks.count(), std::numeric_limits<double>::max());
  Track rumble = Track::Zero(blocks.count());
  Track power = rumble;
  for (const int c : channels) {
    const double loud = blocks.loud(c) + 1e-300;
    lead = lead.min(blocks.power.col(c) / loud);
    rumble += blocks.rumble.col(c) / loud;
    power += blocks.power.col(c) / loud;
  }
  // A kick drum's accents are louder than its other strokes, which have rumble too.
  const double usual_rumble = quantile(rumble(blocks.peaks(channels[0])), 0.75);
  std::vector<Range> runs = runs_of(lead > 1.5, blocks.count_in(0.1));
  std::erase_if(runs, [&](Range run) {
    return run.of(rumble).sum() < least_rumble * run.of(power).sum() || run.of(rumble).maxCoeff() < 40 * usual_rumble ||
           !sounds_like_a_knock(recording, blocks, channels[0], run);
  });
  std::vector<Fault> faults;
  if (!are_accidents(runs, recording)) return faults;
  for (Range run : runs) {
    run.count = std::min(run.count + blocks.count_in(0.1), blocks.count() - run.first);
    for (const int c : channels) faults.push_back(blocks.fault(c, run, Fault::Kind::knock));
  }
  return faults;
}

}  // namespace unmix
