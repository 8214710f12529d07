#include "job/stand_ins.hpp"

#include <algorithm>

#include "bins/noise_floor.hpp"
#include "bins/whitening.hpp"
#include "core/parallel.hpp"
#include "mask/angular_mixture.hpp"
#include "model/applier.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// Frames that hold most of a room's echo, so that a source has one direction in each bin.
Stft frames_for(AudioView audio) { return Stft::lasting(std::min(0.5, audio.seconds() / 16), audio.rate(), 2); }

// Each microphone goes to the first output that has its sound. If none has, the first output takes what there is.
FilterBank passing(const Model::Parts& parts, const std::vector<int>& running) {
  FilterBank filters(static_cast<int>(parts.microphones.size()), parts.filters.inputs, 1, 0);
  for (const int microphone : running) {
    const auto output = static_cast<int>(std::ranges::find(parts.microphones, microphone) - parts.microphones.begin());
    if (output < filters.outputs) filters.filter(output, microphone)[0] = 1;
  }
  if (std::ranges::count(filters.coefficients, 1) == 0) filters.filter(0, running[0])[0] = 1;
  return filters;
}

Audio outputs_in(const std::vector<Piece>& pieces, const Model& model, const Recording& recording) {
  Index frames = 0;
  for (const Piece& piece : pieces) frames += piece.frames;
  Applier applier(model, recording);
  Audio outputs = Audio::uninitialised(applier.outputs(), frames, recording.rate());
  Index done = 0;
  for (const Piece& piece : pieces) {
    applier.prepare(piece.first, piece.first + piece.frames);
    parallel_ranges(piece.frames, applier.stretch(), [&](Index first, Index end) {
      applier.fill(piece.first + first, outputs.slice(done + first, end - first));
    });
    done += piece.frames;
  }
  return outputs;
}

// The fourth power of each source's share of the outputs, each of which counts relative to its microphone's level.
Field dominance_in(AudioView outputs, const Model::Parts& parts, const Diagnosis& diagnosis) {
  const int count = parts.sources * parts.channels_per_source;
  const Spectra spectra = frames_for(outputs).analyse(outputs.channel(0, count));
  BinMatrices gains = identity(count, spectra.bins(), count);
  scale_rows(gains, [&](int output, Index /*bin*/) {
    const double level = diagnosis.channels[parts.microphones[output]].rms;
    return static_cast<float>(level > 0 ? 1 / level : 0);
  });
  const Field powers = output_power(gains, spectra);
  Field shares(parts.sources, powers.bins(), powers.columns(), 0);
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

Model StandIns::model_for(const std::vector<int>& running) {
  Model::Parts parts = whole_.parts();
  parts.changes.clear();
  parts.mask.reset();
  if (running.size() == 1 || parts.linear) {
    parts.filters = passing(parts, running);
    return Model(std::move(parts));
  }
  if (excerpt_.channels.empty()) watch();
  parts.filters = FilterBank(static_cast<int>(running.size()), whole_.channels(), 1, 0);
  for (int k = 0; k < parts.filters.outputs; ++k) {
    parts.filters.filter(k, running[k])[0] = static_cast<float>(1 / diagnosis_.channels[running[k]].rms);
  }
  parts.mask = mask_for(running);
  return Model(std::move(parts));
}

void StandIns::watch() {
  const std::vector<Piece> pieces = varied_pieces(recording_, diagnosis_, {0, recording_.frames()});
  dominance_ = dominance_in(outputs_in(pieces, whole_, recording_), whole_.parts(), diagnosis_);
  const auto is_useful = [&](int microphone) { return std::ranges::count(diagnosis_.useful, microphone) != 0; };
  const bool needs_others = !std::ranges::all_of(whole_.parts().microphones, is_useful);
  excerpt_ =
      join_pieces(recording_, diagnosis_, {needs_others ? Reference::Kind::all : Reference::Kind::own}, pieces, false);
  excerpt_.audio = with_noise_floor(std::move(excerpt_.audio));
}

std::vector<int> StandIns::rows_of(const std::vector<int>& microphones) const {
  std::vector<int> rows(microphones.size());
  std::ranges::transform(microphones, rows.begin(), [&](int microphone) {
    return static_cast<int>(std::ranges::find(excerpt_.channels, microphone) - excerpt_.channels.begin());
  });
  return rows;
}

Mask StandIns::mask_for(const std::vector<int>& running) const {
  const Model::Parts& parts = whole_.parts();
  const Spectra spectra = frames_for(excerpt_.audio).analyse(excerpt_.audio);
  Spectra white = chosen_rows(spectra, rows_of(running));
  Mask mask;
  mask.sources = parts.sources;
  mask.analysis =
      principal_components(covariance(white, white), std::min(white.rows(), std::max(4, mask.sources))).whiten;
  white = product(mask.analysis, white);

  AngularMixture mixture(white, mask.sources);
  mixture.posteriors = dominance_;
  as_array(mixture.powers) = as_array(mixture.powers).sqrt();  // Loud points count for more, and hiss for less.
  mixture.update_covariances();
  mask.model = SpatialSources{std::move(mixture.covariances)};

  const std::vector<int> heard_at = rows_of(parts.microphones);
  mask.synthesis = chosen_rows(regression(spectra, white), heard_at);
  scale_rows(mask.synthesis,
             [&](int output, Index /*bin*/) { return static_cast<float>(excerpt_.levels[heard_at[output]]); });
  for (int source = 0; source < mask.sources; ++source)
    mask.source_of.insert(mask.source_of.end(), parts.channels_per_source, source);
  return mask;
}

}  // namespace unmix
