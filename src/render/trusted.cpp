#include "render/trusted.hpp"

#include "core/as_vector.hpp"
#include "core/range.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// Turns down whatever in `knock` is much stronger than its bin is before and after. All channels get the same gains, so
// that a voice keeps its direction.
void limit(Range knock, MutableAudioView audio) {
  constexpr float headroom = 3;
  const Stft stft = Stft::of_seconds(0.032, audio.rate());
  Spectra spectra = stft.analyse(audio);
  const RealGrid powers = output_power(identity(spectra.rows(), spectra.bins(), spectra.rows()), spectra);
  const Range frames = Range::between(knock.first / stft.hop(), knock.end() / stft.hop() + stft.overlap());
  for (Index tile = 0; tile < spectra.tiles(); ++tile) {
    Tile power = Tile::Constant(tile_bins, spectra.columns(), 1e-30F);
    for (int m = 0; m < spectra.rows(); ++m) power += tile_of(powers, m, tile);
    const Tile during = power.middleCols(frames.first, frames.count);
    power.middleCols(frames.first, frames.count) = 0;
    const Cell ceiling = power.rowwise().sum() * (headroom / static_cast<float>(power.cols() - frames.count));
    for (int m = 0; m < spectra.rows(); ++m) {
      for (Index part = 0; part < 2 * frames.count; ++part)
        tile_of(spectra, m, tile).col(2 * frames.first + part) *= (ceiling / during.col(part / 2)).min(1);
    }
  }
  stft.synthesise(spectra, audio);
}

class Trusted final : public Recording {
 public:
  Trusted(const Recording& recording, const std::vector<float>& offsets) : recording_(recording), offsets_(offsets) {}

  int channels() const override { return recording_.channels(); }
  Index frames() const override { return recording_.frames(); }
  int rate() const override { return recording_.rate(); }

  void read(Index first, MutableAudioView block) const override {
    recording_.read(first, block);
    for (const Range& knock : knocks) turn_down(knock, first, block);
    for (const Fault& fault : bridged) silence(fault, first, block);
  }

  std::vector<Range> knocks;
  std::vector<Fault> bridged;

 private:
  void turn_down(Range knock, Index first, MutableAudioView block) const {
    const Range changed = knock.widened(rate() / 16).within({first, block.frames()}).within({0, frames()});
    if (changed.count <= 0) return;
    const Range context = knock.widened(rate() / 2);
    Audio audio = recording_.excerpt(context.first, context.count);
    const Range recorded = context.within({0, frames()});
    for (int m = 0; m < channels(); ++m)
      as_vector(audio[m].subspan(recorded.first - context.first, recorded.count)).array() -= offsets_[m];
    const Audio before(audio);
    limit({rate() / 2, knock.count}, audio);
    for (int m = 0; m < channels(); ++m) {
      for (Index t = changed.first; t < changed.end(); ++t)
        block[m][t - first] += audio[m][t - context.first] - before[m][t - context.first];
    }
  }

  void silence(const Fault& fault, Index first, MutableAudioView block) const {
    const Index fade = rate() / 200;
    const Index end = std::min({fault.end + fade, first + block.frames(), frames()});
    for (Index t = std::max<Index>({fault.first - fade, first, 0}); t < end; ++t) {
      const auto outside = static_cast<double>(std::max(fault.first - t, t - fault.end));
      float& sample = block[fault.channel][t - first];
      sample = std::lerp(offsets_[fault.channel], sample, smooth_step(outside / static_cast<double>(fade)));
    }
  }

  const Recording& recording_;
  const std::vector<float>& offsets_;
};

}  // namespace

SharedRecording without_faults(const Recording& recording, const Model::Parts& parts, const Timeline& timeline,
                               const std::vector<Fault>& faults) {
  const auto trusted = std::make_shared<Trusted>(recording, parts.offsets);
  std::vector<Range> knocks;
  for (const Fault& fault : faults) {
    // A recorder that is off is silent already.
    if (!parts.bridges_faults || fault.kind == Fault::Kind::off) continue;
    const auto segment = std::ranges::upper_bound(timeline, (fault.first + fault.end) / 2, {}, &Segment::end);
    if (segment != timeline.end() && std::ranges::count(segment->untrusted, fault.channel) > 0) {
      trusted->bridged.push_back(fault);
    } else if (fault.kind == Fault::Kind::knock && !parts.tracks) {  // Tracks keep the clap that they are synced by.
      knocks.push_back(Range::between(fault.first, fault.end));
    }
  }
  // Each microphone has a fault for the same knock.
  std::ranges::sort(knocks, {}, &Range::first);
  for (const Range& knock : knocks) {
    if (trusted->knocks.empty() || trusted->knocks.back().end() + recording.rate() / 8 < knock.first)
      trusted->knocks.push_back(knock);
    Range& last = trusted->knocks.back();
    last.count = std::max(last.count, knock.end() - last.first);
  }
  return trusted;
}

}  // namespace unmix
