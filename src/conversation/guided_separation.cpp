#include "conversation/guided_separation.hpp"

#include "conversation/turns.hpp"
#include "conversation/wiener.hpp"
#include "core/as_vector.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr Index long_hops_of_context = 7;
// A turn's sound starts a little before it is noticed, and its echo goes on after it.
constexpr double lead_seconds = 0.15;
constexpr double tail_seconds = 0.35;
constexpr double fade_seconds = 0.05;

std::vector<const BinMatrices*> each_place(const Conversation& conversation, BinMatrices Place::*kind) {
  std::vector<const BinMatrices*> matrices;
  for (const Place& place : conversation.places) matrices.push_back(&(place.*kind));
  return matrices;
}

// Noise changes slowly with frequency, so each bin of a long frame takes that of the nearest short one.
BinMatrices on_long_frames(const BinMatrices& noise, Index bins) {
  constexpr Index ratio = 2 * Framing::hops_in_long_hop;
  BinMatrices fine(noise.rows(), bins, noise.columns(), 0);
  for (int row = 0; row < noise.rows(); ++row) {
    for (Index column = 0; column < noise.columns(); ++column) {
      for (Index bin = 0; bin < bins; ++bin)
        fine.set(row, bin, column, noise.get(row, (bin + ratio / 2) / ratio, column));
    }
  }
  return fine;
}

// Fades in from `first` and out until `end`, which may lie outside the samples.
void fade_at_edges(std::span<float> samples, Index first, Index end, double length) {
  const auto reach = static_cast<Index>(length) + 1;
  for (Index t = 0; t < std::min(first + reach, std::ssize(samples)); ++t)
    samples[t] *= smooth_step(static_cast<double>(t - first) / length);
  for (Index t = std::max<Index>(0, end - reach); t < std::ssize(samples); ++t)
    samples[t] *= smooth_step(static_cast<double>(end - t) / length);
}

}  // namespace

// The places that speak in a stretch, and when.
struct GuidedSeparation::Stretch {
  std::vector<int> places;
  std::vector<std::vector<Turn>> of_place;

  // Places by frames: 1 where a turn comes within `reach` samples of the frame's centre.
  Eigen::ArrayXXf in_frames(Index first_centre, Index hop, Index frames, Index reach) const {
    Eigen::ArrayXXf active = Eigen::ArrayXXf::Zero(std::ssize(places), frames);
    for (Index k = 0; k < active.rows(); ++k) {
      for (const Turn& turn : of_place[k]) {
        const Index end = std::min(frames, (turn.end + reach - first_centre) / hop + 1);
        for (Index t = std::max<Index>(0, (turn.first - reach - first_centre) / hop + 1); t < end; ++t)
          active(k, t) = 1;
      }
    }
    return active;
  }
};

int place_of(const Conversation& conversation, Presence presence) {
  int index = 0;
  while (conversation.places[index].talker != presence.source || presence.place-- > 0) ++index;
  return index;
}

GuidedSeparation::GuidedSeparation(const Conversation& conversation, const Timeline& timeline,
                                   std::shared_ptr<const Recording> microphones, MicrophoneSet untrusted)
    : conversation_(conversation),
      timeline_(timeline),
      microphones_(std::move(microphones)),
      framing_(microphones_->rate()),
      talkers_(std::ranges::max_element(conversation.places, {}, &Place::talker)->talker + 1),
      width_(conversation.places[0].short_covariance.rows() - microphones_->channels()),
      short_model_(each_place(conversation, &Place::short_covariance), untrusted),
      long_model_(each_place(conversation, &Place::long_covariance), untrusted),
      short_noise_(short_model_.whitened(conversation.background.noise)),
      long_noise_(long_model_.whitened(on_long_frames(conversation.background.noise, framing_.long_frames().bins()))) {}

Index GuidedSeparation::stretch(int rate) {
  return 64 * Framing::hops_in_long_hop * Framing(rate).short_frames().hop();
}

GuidedSeparation::Stretch GuidedSeparation::turns_around(Index first, Index end) const {
  const auto lead = static_cast<Index>(lead_seconds * rate());
  const auto tail = static_cast<Index>(tail_seconds * rate());
  std::vector<std::vector<Turn>> all(conversation_.places.size());
  auto segment = std::ranges::upper_bound(timeline_, first - tail, {}, &Segment::end);
  for (; segment != timeline_.end() && segment->first - lead < end; ++segment) {
    for (const Presence& presence : segment->active) {
      std::vector<Turn>& turns = all[place_of(conversation_, presence)];
      if (turns.empty() || turns.back().end < segment->first - lead) turns.push_back({segment->first - lead, 0});
      turns.back().end = segment->end + tail;
    }
  }
  Stretch turns;
  for (int place = 0; place < std::ssize(all); ++place) {
    if (all[place].empty()) continue;
    turns.places.push_back(place);
    turns.of_place.push_back(std::move(all[place]));
  }
  return turns;
}

// Returns the microphones' low band.
Audio GuidedSeparation::add_high_band(Range context, Range wanted, const Stretch& turns,
                                      MutableAudioView voices) const {
  constexpr Index in_cache = 32;
  const Stft& stft = framing_.short_frames();
  const Wiener wiener(short_model_, short_noise_, turns.places);
  Spectra low(microphones_->channels(), framing_.low_bins() + tile_bins + 1, context.count);
  Fft fft(stft.size());
  const auto take = [&](Index first, Index end, bool is_wanted) {
    for (; first < end; first += in_cache) {
      const Range chunk{first, std::min(in_cache, end - first)};
      const Spectra spectra = framing_.analyse(*microphones_, chunk, is_wanted ? stft.bins() : low.bins());
      for (int m = 0; m < low.rows(); ++m) {
        for (Index tile = 0; tile < low.tiles(); ++tile)
          std::copy_n(spectra.at(m, tile), spectra.tile_stride(), low.at(m, tile, first - context.first));
      }
      const Eigen::ArrayXXf active = turns.in_frames(first * stft.hop(), stft.hop(), chunk.count, stft.hop());
      if (!is_wanted || active.isZero()) continue;
      const Spectra outputs = wiener.by_direction(spectra, active, framing_.low_bins() / tile_bins);
      for (int row = 0; row < outputs.rows(); ++row) {
        for (Index t = 0; t < chunk.count; ++t) {
          if (active(row / width_, t) == 0) continue;
          fft.inverse_from(outputs.at(row, 0, t), outputs.tile_stride());
          stft.add_frame(fft, first + t - wanted.first, voices[row]);
        }
      }
    }
  };
  take(context.first, wanted.first, false);
  take(wanted.first, wanted.end(), true);
  take(wanted.end(), context.end(), false);
  return framing_.low_band(low);
}

Audio GuidedSeparation::separate_low_band(AudioView low, Index origin, const Stretch& turns) const {
  const Stft& stft = framing_.long_frames();
  const Spectra microphones = stft.analyse(low);
  const Index hop = Framing::hops_in_long_hop * framing_.short_frames().hop();
  const Eigen::ArrayXXf active = turns.in_frames(origin - hop, hop, microphones.columns(), hop / 2);
  const Wiener wiener(long_model_, long_noise_, turns.places);
  // A talker's power is judged at one microphone: that of their output or, of several, the first that is listened to.
  const int guide = conversation_.microphones[0] % width_;
  std::vector<int> guides(turns.places.size());
  for (int n = 0; n < std::ssize(guides); ++n) guides[n] = n * width_ + guide;

  // Estimates that have been made audio again are consistent from frame to frame, and tell the variances better.
  Audio voices = Audio::uninitialised(wiener.outputs(), low.frames(), low.rate());
  const MutableAudioView estimates = voices.channel(0, static_cast<int>(guides.size()));
  stft.synthesise(chosen_rows(wiener.by_direction(microphones, active), guides), estimates);
  stft.synthesise(wiener.by_estimates(microphones, active, stft.analyse(estimates), guide), voices);
  return voices;
}

void GuidedSeparation::read(Index first, MutableAudioView block) const {
  for (int output = 0; output < block.channels(); ++output) std::ranges::fill(block[output], 0.0F);
  constexpr Index ratio = Framing::hops_in_long_hop;
  const Index hop = framing_.short_frames().hop();
  const Range wanted{first / hop, ceil_div(first + block.frames(), hop) - first / hop + 1};
  // Every read has the same long frames.
  const Index origin = (wanted.first / ratio - long_hops_of_context) * ratio;
  const Range context{origin, round_up(wanted.end() - 1 - origin, ratio) + long_hops_of_context * ratio + 1};
  const Stretch turns = turns_around(context.first * hop, context.end() * hop);
  if (turns.places.empty()) return;

  Audio voices(static_cast<int>(turns.places.size()) * width_, (wanted.count - 1) * hop, rate());
  const Audio low = separate_low_band(add_high_band(context, wanted, turns, voices), origin * hop, turns);
  const Eigen::ArrayXXf active = turns.in_frames(wanted.first * hop, hop, wanted.count, hop);
  for (int row = 0; row < voices.channels(); ++row) {
    for (const Range& run : runs_of(active.row(row / width_) > 0))
      framing_.add_low_band(low[row], wanted.first - origin, run, voices[row]);
    const int output = conversation_.places[turns.places[row / width_]].talker * width_ + row % width_;
    for (const Turn& turn : turns.of_place[row / width_]) {
      const Index begin = std::max(turn.first, first);
      const Index end = std::min(turn.end, first + block.frames());
      if (begin >= end) continue;
      const std::span<float> voice = voices[row].subspan(begin - wanted.first * hop, end - begin);
      fade_at_edges(voice, turn.first - begin, turn.end - begin, fade_seconds * rate());
      as_vector(block[output].subspan(begin - first, end - begin)) += as_vector(voice);
    }
  }
}

}  // namespace unmix
