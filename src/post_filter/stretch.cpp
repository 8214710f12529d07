#include "post_filter/stretch.hpp"

#include <numbers>

#include "core/as_vector.hpp"
#include "core/parallel.hpp"

namespace unmix::post_filter {
namespace {

using Bins = Eigen::Array<float, bin_count, 1>;

constexpr Index block_frames = Features::block_frames;

auto real_of(const auto& spectrum) { return spectrum.template head<bin_count>(); }
auto imaginary_of(const auto& spectrum) { return spectrum.template tail<bin_count>(); }

void sum_into(const Bins& bins, Plane& plane, Index frame) { sum_bands(bins.data(), &plane(0, frame)); }
void power_into(const auto& spectrum, Plane& plane, Index frame) {
  sum_into(real_of(spectrum).square() + imaginary_of(spectrum).square(), plane, frame);
}

void analyse(std::span<const float> samples, Index frame, const Stft& stft, Fft& fft, float* parts) {
  const Index bins = std::min(bin_count, stft.size() / 2);
  if (bins < bin_count) std::fill_n(parts, 2 * bin_count, 0.0F);
  stft.load_frame(samples, frame + 1, fft);
  fft.forward();
  const auto* pairs = reinterpret_cast<const float*>(fft.spectrum());
  for (Index bin = 0; bin < bins; ++bin) {
    parts[bin] = pairs[2 * bin];
    parts[bin_count + bin] = pairs[2 * bin + 1];
  }
}

void synthesise(const float* parts, Index frame, const Stft& stft, Fft& fft, std::span<float> samples) {
  const Index bins = std::min(bin_count, stft.size() / 2);
  auto* pairs = reinterpret_cast<float*>(fft.spectrum());
  for (Index bin = 0; bin < bins; ++bin) {
    pairs[2 * bin] = parts[bin];
    pairs[2 * bin + 1] = parts[bin_count + bin];
  }
  std::fill(pairs + 2 * bins, pairs + 2 * fft.bins(), 0.0F);
  fft.inverse();
  stft.add_frame(fft, frame + 1, samples);
}

}  // namespace

Stretch::Stretch(AudioView audio, const Outputs& outputs, const Stft& stft)
    : audio_(audio),
      outputs_(outputs),
      stft_(stft),
      runs_(audio.channels()),
      spectra_(audio.channels()),
      powers_(audio.channels()),
      sounding_(audio.channels()) {
  const Index frames = audio.frames() / stft.hop() - 1;
  parallel_for(audio.channels(), [&](Index channel) {
    const std::span<const float> samples = audio[static_cast<int>(channel)];
    std::vector<Range>& runs = runs_[channel];
    Fft fft(stft.size());
    spectra_[channel].resize(2 * bin_count, frames);
    powers_[channel].resize(band_count, frames);
    for (Index first = 0; first < frames; first += block_frames) {
      const auto block = samples.subspan(first * stft.hop(), (block_frames + 1) * stft.hop());
      sounding_[channel].push_back(std::ranges::any_of(block, [](float sample) { return sample != 0; }));
      if (!sounding_[channel].back()) continue;
      if (runs.empty() || runs.back().end() < first) runs.push_back({first, 0});
      runs.back().count += block_frames;
      for (Index frame = first; frame < first + block_frames; ++frame) {
        analyse(samples, frame, stft, fft, &spectra_[channel](0, frame));
        power_into(spectra_[channel].col(frame), powers_[channel], frame);
      }
    }
  });
}

std::vector<int> Stretch::siblings_of(int output) const {
  std::vector<int> siblings;
  for (int other = 0; other < outputs_.count(); ++other) {
    if (other != output && residual_of(other) == residual_of(output)) siblings.push_back(other);
  }
  return siblings;
}

Stretch::Spectrum Stretch::sum_of(const std::vector<int>& channels, Index frame) const {
  Spectrum sum = Spectrum::Zero();
  for (const int channel : channels) {
    if (sounding_[channel][frame / block_frames]) sum += spectra_[channel].col(frame);
  }
  return sum;
}

Features Stretch::features(int source, Range run) const {
  const int output = guide_of(source);
  const auto total_power = [&](const std::vector<int>& channels) {
    Plane total = Plane::Zero(band_count, run.count);
    for (const int channel : channels) {
      for (const Range& theirs : runs_[channel]) {
        if (const Range both = theirs.within(run); both.count > 0)
          total.middleCols(both.first - run.first, both.count) += powers_[channel].middleCols(both.first, both.count);
      }
    }
    return total;
  };
  std::vector<int> others;
  for (int other = 0; other < outputs_.sources(); ++other) {
    if (other != source) others.push_back(guide_of(other));
  }
  const auto blank = [&] { return Plane(band_count, run.count); };
  Powers powers{total_power({output}), blank(), blank(), total_power({residual_of(output)}),
                total_power(others),   blank(), blank()};

  std::vector<int> in_rest = siblings_of(output);
  in_rest.push_back(residual_of(output));
  for (Index t = 0; t < run.count; ++t) {
    const auto own = spectra_[output].col(run.first + t);
    const Spectrum rest = sum_of(in_rest, run.first + t);
    power_into(rest, powers.rest, t);
    power_into(own + rest, powers.microphone, t);
    sum_into(real_of(own) * real_of(rest) + imaginary_of(own) * imaginary_of(rest), powers.cross_real, t);
    sum_into(imaginary_of(own) * real_of(rest) - real_of(own) * imaginary_of(rest), powers.cross_imaginary, t);
  }
  return {std::move(powers), outputs_.origin};
}

Audio Stretch::change_in(int output, const PartGains& changes, Index changes_first, Range frames) const {
  const Index hop = stft_.hop();
  const std::array<std::vector<int>, 3> parts{{{output}, siblings_of(output), {residual_of(output)}}};
  const std::array<const Plane*, 3> part_changes{&changes.output, &changes.others, &changes.residual};
  // The last band's gain goes to the samples themselves, so only what the other bands differ by needs their spectra.
  const bool has_treble = hop > bin_count;
  const Eigen::ArrayXf window = Eigen::ArrayXf::LinSpaced(2 * hop + 1, 0, std::numbers::pi_v<float>).sin().square();

  Audio change(1, (frames.count + 1) * hop, audio_.rate());
  Fft fft(stft_.size());
  for (Index frame = frames.first; frame < frames.end(); ++frame) {
    Spectrum spectrum = Spectrum::Zero();
    auto samples = as_vector(change[0].subspan((frame - frames.first) * hop, 2 * hop)).array();
    for (std::size_t part = 0; part < parts.size(); ++part) {
      if (parts[part].empty()) continue;
      Bins gains;
      spread_bands(&(*part_changes[part])(0, frame - changes_first), gains.data());
      const float treble = has_treble ? gains[bin_count - 1] : 0;
      const Spectrum sum = sum_of(parts[part], frame);
      spectrum.head<bin_count>() += (gains - treble) * real_of(sum);
      spectrum.tail<bin_count>() += (gains - treble) * imaginary_of(sum);
      for (const int channel : parts[part]) {
        if (treble != 0 && sounding_[channel][frame / block_frames])
          samples += treble * window.head(2 * hop) * as_vector(audio_[channel].subspan(frame * hop, 2 * hop)).array();
      }
    }
    synthesise(spectrum.data(), frame - frames.first, stft_, fft, change[0]);
  }
  return change;
}

}  // namespace unmix::post_filter
