#include "render/reduced_array.hpp"

#include <algorithm>

#include "bins/noise_floor.hpp"
#include "bins/whitening.hpp"
#include "core/as_vector.hpp"
#include "core/statistics.hpp"
#include "mask/angular_mixture.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "timeline/segments.hpp"

namespace unmix {
namespace {

// Frames that hold most of a room's echo, so that a source has one direction in each bin.
Stft frames_for(AudioView audio) { return Stft::of_seconds(std::min(0.5, audio.seconds() / 16), audio.rate(), 2); }

// Each microphone goes to the first output that has its sound. If none has, the first output takes what there is.
FilterBank passing(const Model::Parts& parts, const std::vector<int>& running) {
  FilterBank filters(parts.outputs(), parts.filter_banks[0].inputs, 1, 0);
  for (const int microphone : running) {
    const auto output = index_of(parts.microphones, microphone);
    if (output < filters.outputs) filters.filter(output, microphone)[0] = 1;
  }
  if (std::ranges::count(filters.coefficients, 1) == 0) filters.filter(0, running[0])[0] = 1;
  return filters;
}

// A mask spoils a track a little, so it is used only where it takes out most of what cleaning left.
class WhereMostlyBleed final : public Recording {
 public:
  WhereMostlyBleed(SharedRecording cleaned, SharedRecording masked)
      : cleaned_(std::move(cleaned)), masked_(std::move(masked)) {}

  int channels() const override { return cleaned_->channels(); }
  Index frames() const override { return cleaned_->frames(); }
  int rate() const override { return cleaned_->rate(); }

  void read(Index first, MutableAudioView block) const override {
    const Index step = rate() / 10;
    const Index before = step + first % step;
    const Index count = round_up(before + block.frames(), step) + step;
    const Audio cleaned = cleaned_->excerpt(first - before, count);
    const Audio masked = masked_->excerpt(first - before, count);
    for (int track = 0; track < channels(); ++track) {
      std::vector<float> shares;  // Of the mask, at the end of each step.
      for (Index at = 0; at + 2 * step <= count; at += step) {
        const auto energy = [&](const Audio& audio) {
          return as_vector(audio[track].subspan(at, 2 * step)).cast<double>().squaredNorm();
        };
        shares.push_back(smooth_step(2 - 4 * energy(masked) / (energy(cleaned) + 1e-300)));
      }
      for (Index t = before; t < before + block.frames(); ++t) {
        const float way = static_cast<float>(t % step) / static_cast<float>(step);
        const float share = std::lerp(shares[t / step - 1], shares[t / step], way);
        block[track][t - before] = std::lerp(cleaned[track][t], masked[track][t], share);
      }
    }
  }

 private:
  SharedRecording cleaned_;
  SharedRecording masked_;
};

// The excerpt in the recording's own channels, at their levels.
Audio as_recorded(const Excerpt& excerpt, const std::vector<float>& offsets) {
  Audio audio(static_cast<int>(offsets.size()), excerpt.audio.frames(), excerpt.audio.rate());
  for (int row = 0; row < excerpt.useful; ++row) {
    const int channel = excerpt.channels[row];
    as_vector(audio[channel]) =
        as_vector(excerpt.audio[row]).array() * static_cast<float>(excerpt.levels[row]) + offsets[channel];
  }
  return audio;
}

// The fourth power of each source's share of the outputs, each of which counts relative to its microphone's level.
RealGrid dominance_in(AudioView outputs, const Model::Parts& parts, const Diagnosis& diagnosis) {
  const int count = parts.sources * parts.channels_per_source;
  const Spectra spectra = frames_for(outputs).analyse(outputs.channel(0, count));
  BinMatrices gains = identity(count, spectra.bins(), count);
  scale_rows(gains, [&](int output, Index /*bin*/) {
    const double level = diagnosis.channels[parts.microphones[output]].rms;
    return static_cast<float>(level > 0 ? 1 / level : 0);
  });
  const RealGrid powers = output_power(gains, spectra);
  RealGrid shares(parts.sources, powers.bins(), powers.columns(), 0);
  for_tiles(powers.tiles(), [&](Index tile) {
    Tile total = Tile::Constant(tile_bins, powers.columns(), 1e-20F);
    for (int output = 0; output < count; ++output) {
      tile_of(shares, output / parts.channels_per_source, tile) += tile_of(powers, output, tile);
      total += tile_of(powers, output, tile);
    }
    for (int source = 0; source < parts.sources; ++source) {
      auto share = tile_of(shares, source, tile);
      share = (share / total).max(0.01F).square().square();
    }
  });
  return shares;
}

}  // namespace

ReducedArray::ReducedArray(const Model::Parts& parts, int seating, const Recording& recording,
                           const Diagnosis& diagnosis, Piece within)
    : parts_(parts),
      seating_(seating),
      recording_(recording),
      diagnosis_{diagnosis.channels, {}, {}, ""},
      within_(within) {
  for (int channel = 0; channel < recording.channels(); ++channel) {
    if (parts.listens_to(channel) && diagnosis.channels[channel].rms > 0) diagnosis_.useful.push_back(channel);
  }
  diagnosis_.faults = faults_on(diagnosis_.useful, diagnosis.faults, recording);
}

SharedRecording ReducedArray::without(const std::vector<int>& untrusted) {
  std::vector<int> running = diagnosis_.useful;
  std::erase_if(running, [&](int channel) { return std::ranges::count(untrusted, channel) > 0; });
  if (parts_.tracks && running.size() < 2) return separated(recording_, parts_);
  if (running.size() == 1 || parts_.linear) return filtered(recording_, parts_.offsets, passing(parts_, running));
  if (excerpt_.channels.empty()) watch();
  if (!masks_.contains(running)) masks_[running] = std::make_shared<Mask>(mask_for(running));
  std::vector<float> gains(running.size());
  std::ranges::transform(running, gains.begin(),
                         [&](int channel) { return static_cast<float>(1 / diagnosis_.channels[channel].rms); });
  SharedRecording outputs =
      masked(filtered(recording_, parts_.offsets, selection(recording_.channels(), running, gains)), masks_[running]);
  return parts_.tracks ? std::make_shared<WhereMostlyBleed>(separated(recording_, parts_), outputs) : outputs;
}

void ReducedArray::watch() {
  const std::vector<Piece> pieces = varied_pieces(recording_, diagnosis_, within_);
  const auto is_useful = [&](int microphone) { return std::ranges::count(diagnosis_.useful, microphone) != 0; };
  const bool needs_others = !std::ranges::all_of(parts_.microphones, is_useful);
  excerpt_ =
      join_pieces(recording_, diagnosis_, {needs_others ? Reference::Kind::all : Reference::Kind::own}, pieces, false);
  dominance_ = dominance_in(separated(as_recorded(excerpt_, parts_.offsets), parts_, seating_), parts_, diagnosis_);
  excerpt_.audio = with_noise_floor(std::move(excerpt_.audio));
}

std::vector<int> ReducedArray::rows_of(const std::vector<int>& microphones) const {
  std::vector<int> rows(microphones.size());
  std::ranges::transform(microphones, rows.begin(),
                         [&](int microphone) { return index_of(excerpt_.channels, microphone); });
  return rows;
}

Mask ReducedArray::mask_for(const std::vector<int>& running) const {
  const Spectra spectra = frames_for(excerpt_.audio).analyse(excerpt_.audio);
  Spectra white = chosen_rows(spectra, rows_of(running));
  Mask mask;
  mask.sources = parts_.sources;
  mask.analysis =
      principal_components(covariance(white, white), std::min(white.rows(), std::max(4, mask.sources))).whiten;
  white = product(mask.analysis, white);

  AngularMixture mixture(white, mask.sources);
  mixture.posteriors = dominance_;
  as_array(mixture.powers) = as_array(mixture.powers).sqrt();  // Loud points count for more, and hiss for less.
  mixture.update_covariances();
  mask.model = SpatialSources{std::move(mixture.covariances)};

  const std::vector<int> heard_at = rows_of(parts_.microphones);
  mask.synthesis = chosen_rows(regression(spectra, white), heard_at);
  scale_rows(mask.synthesis,
             [&](int output, Index /*bin*/) { return static_cast<float>(excerpt_.levels[heard_at[output]]); });
  for (int source = 0; source < mask.sources; ++source)
    mask.source_of.insert(mask.source_of.end(), parts_.channels_per_source, source);
  return mask;
}

}  // namespace unmix
