#include "job/gap_patches.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/numbers.hpp"
#include "io/stored_samples.hpp"
#include "job/overlap.hpp"
#include "job/stand_ins.hpp"
#include "model/parts.hpp"

namespace unmix {
namespace {

constexpr double fade_seconds = 0.02;
constexpr double reach_seconds = 0.3;    // How far beyond a gap long filters still miss the microphone.
constexpr double context_seconds = 0.8;  // How much a stand-in hears beyond it.

/// Frames throughout which the same microphones ran.
struct Stretch {
  Index first = 0;
  Index end = 0;
  std::vector<int> running;
};

/// Those in which some of the microphones ran, but not all. The fewer ran, the later it comes.
std::vector<Stretch> incomplete_stretches(const AlignedInput& input, const std::vector<int>& microphones) {
  std::set<Index> edges;
  std::map<int, Gaps> gaps;
  for (const int microphone : microphones) {
    for (const auto& [first, end] : gaps[microphone] = input.gaps_of(microphone)) edges.insert({first, end});
  }
  std::vector<Stretch> stretches;
  Index first = 0;
  for (const Index end : edges) {
    Stretch stretch{std::exchange(first, end), end, microphones};
    const auto holds_it = [&](const auto& gap) { return gap.first <= stretch.first && stretch.first < gap.second; };
    const auto missing =
        std::erase_if(stretch.running, [&](int one) { return std::ranges::any_of(gaps[one], holds_it); });
    if (missing > 0 && !stretch.running.empty()) stretches.push_back(std::move(stretch));
  }
  std::ranges::stable_sort(stretches, {},
                           [](const Stretch& one) { return std::pair(-std::ssize(one.running), one.running); });
  return stretches;
}

/// A stretch of a borrowed recording.
class Window final : public Recording {
 public:
  Window(const Recording& recording, Index first, Index end) : recording_(recording), first_(first), end_(end) {}
  int channels() const override { return recording_.channels(); }
  Index frames() const override { return end_ - first_; }
  int rate() const override { return recording_.rate(); }
  void read(Index first, MutableAudioView block) const override {
    const auto [inside, frame] = io::silence_outside(*this, first, block);
    recording_.read(first_ + frame, inside);
  }

 private:
  const Recording& recording_;
  Index first_;
  Index end_;
};

}  // namespace

GapPatches::GapPatches(const Model& model, const AlignedInput& input, const Diagnosis& diagnosis,
                       const Options& options) {
  Diagnosis heard{diagnosis.channels, {}, {}, ""};
  for (int channel = 0; channel < input.channels(); ++channel) {
    if (model.parts().listens_to(channel) && heard.channels[channel].rms > 0) heard.useful.push_back(channel);
  }
  const Overlap overlap(input, heard.useful);
  if (!overlap.hides_anything()) return;

  const double filter_seconds = static_cast<double>(model.parts().filters.taps) / input.rate();
  reach_ = static_cast<Index>(std::min(reach_seconds, filter_seconds + 2 * fade_seconds) * input.rate());
  StandIns stand_ins(model, overlap, heard);
  std::optional<Model> stand_in;
  std::vector<int> running;
  const std::vector<int>& microphones = model.parts().microphones;
  const int outputs = (model.sources() + (model.has_residual() ? 1 : 0)) * model.channels_per_source();
  io::Spool spool(outputs, input.rate());
  const auto tell = [&](std::string_view /*stage*/, double done) {
    if (options.progress) options.progress("filling gaps", done);
  };
  const int threads = options.threads == 1 ? 1 : 2;  // Each needs over 100 MB for frames as long as these masks have.
  for (const Stretch& stretch : incomplete_stretches(input, heard.useful)) {
    if (!stand_in || running != stretch.running) stand_in = stand_ins.model_for(running = stretch.running);
    const auto context = static_cast<Index>(context_seconds * input.rate());
    const Index origin = std::max<Index>(0, stretch.first - context);
    Patch& patch = patches_.emplace_back(Patch{stretch.first, stretch.end, {}, spool.frames() - origin});
    for (int output = 0; output < outputs; ++output) {
      patch.runs.push_back(std::ranges::count(running, microphones[output % microphones.size()]) != 0);
    }
    apply(*stand_in, Window(input, origin, std::min(input.frames(), stretch.end + context)),
          [&](AudioView block) { spool.append(block); }, {.threads = threads, .progress = tell});
  }
  outputs_ = std::move(spool).finish();
}

AudioView GapPatches::mend(AudioView block) {
  const Index start = std::exchange(position_, position_ + block.frames());
  for (const Patch& patch : patches_) {
    if (patch.end + reach_ <= start || position_ <= patch.first - reach_) continue;
    block = mended_ = Audio(block);
    const Audio outputs = outputs_->excerpt(start + patch.shift, block.frames());
    for (int output = 0; output < block.channels(); ++output) {
      // Beyond the gap, the output of a microphone that was missing is better made from that microphone.
      const Index first = patch.first - (patch.runs[output] ? reach_ : 0) - start;
      const Index end = patch.end + (patch.runs[output] ? reach_ : 0) - start;
      for (Index t = std::max<Index>(first, 0); t < std::min(end, block.frames()); ++t) {
        const float share =
            smooth_step(static_cast<double>(std::min(t - first, end - t)) / (fade_seconds * block.rate()));
        mended_[output][t] = std::lerp(mended_[output][t], outputs[output][t], share);
      }
    }
  }
  return block;
}

}  // namespace unmix
