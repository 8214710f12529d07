#include "render/layers.hpp"

#include "conversation/guided_separation.hpp"
#include "core/as_vector.hpp"
#include "core/statistics.hpp"
#include "render/trusted.hpp"

namespace unmix {
namespace {

constexpr double move_fade_seconds = 0.25;
constexpr double fault_fade_seconds = 0.02;

// How far beyond a fault the separation still misses that microphone.
double fault_reach_seconds(const Model::Parts& parts) {
  const double filter_seconds = static_cast<double>(parts.filter_banks[0].taps) / parts.rate;
  return parts.conversation ? 0.5 : std::min(0.3, filter_seconds + 2 * fault_fade_seconds);
}

}  // namespace

Layers::Layers(const Model& model, const Recording& recording, const Timeline& timeline, const Diagnosis& diagnosis)
    : parts_(model.parts()),
      recording_(recording),
      timeline_(timeline),
      diagnosis_(diagnosis),
      trusted_(without_faults(recording, parts_, timeline, diagnosis.faults)) {
  add_layers(false);
  if (parts_.walkers.empty()) add_layers(true);
  std::ranges::stable_sort(layers_, {}, [](const Layer& layer) { return layer.untrusted.size(); });
}

void Layers::add_layers(bool faulty) {
  const auto frames_of = [&](double seconds) { return static_cast<Index>(seconds * parts_.rate); };
  const Index fade = frames_of(faulty ? fault_fade_seconds : move_fade_seconds);
  const Index reach = faulty ? frames_of(fault_reach_seconds(parts_)) : ceil_div(fade, 2);
  for (const Segment& segment : timeline_) {
    if (faulty && segment.untrusted.empty()) continue;
    const Layer next{segment.first,
                     segment.end,
                     parts_.conversation ? 0 : segment.active[0].place,
                     faulty ? segment.untrusted : std::vector<int>(),
                     reach,
                     fade,
                     {}};
    const bool goes_on = !layers_.empty() && layers_.back().end == next.first &&
                         layers_.back().seating == next.seating && layers_.back().untrusted == next.untrusted;
    if (!goes_on) layers_.push_back(next);
    layers_.back().end = next.end;
  }
}

SharedRecording Layers::sound_of(const Layer& layer) {
  if (parts_.conversation) {
    const std::vector<int>& microphones = parts_.conversation->microphones;
    MicrophoneSet untrusted = 0;
    for (const int channel : layer.untrusted) untrusted |= 1U << index_of(microphones, channel);
    return std::make_shared<GuidedSeparation>(*parts_.conversation, timeline_,
                                              filtered(*trusted_, parts_.offsets, parts_.filter_banks[0]), untrusted);
  }
  // Tracks need no stand-in for a moment's fault: the others are cleaned of what is still heard.
  const bool is_brief = parts_.tracks && layer.end - layer.first < parts_.rate;
  if (layer.untrusted.empty() || is_brief) return separated(*trusted_, parts_, layer.seating);
  // What is learned for one seating is dropped at the next move, since it holds an excerpt.
  if (!reduced_.contains(layer.seating)) {
    const Layer& stay = *std::ranges::find_if(layers_, [&](const Layer& one) { return one.end > layer.first; });
    reduced_.clear();
    reduced_.try_emplace(layer.seating, parts_, layer.seating, recording_, diagnosis_,
                         Piece{stay.first, stay.end - stay.first});
  }
  return reduced_.at(layer.seating).without(layer.untrusted);
}

void Layers::prepare(Index first, Index end) {
  for (Layer& layer : layers_) {
    const bool needed = layer.first - layer.reach < end && first < layer.end + layer.reach;
    if (!needed) layer.sound.reset();
    if (needed && !layer.sound) layer.sound = sound_of(layer);
  }
}

void Layers::blend(const Layer& layer, Index first, MutableAudioView out) const {
  const Index begin = std::max(first, layer.first - layer.reach);
  const Index end = std::min(first + out.frames(), layer.end + layer.reach);
  if (begin >= end) return;
  const bool is_fault = !layer.untrusted.empty();
  // A seating does not fade out: the next fades in over it.
  const Index start = layer.first == 0 ? -layer.fade - layer.reach : layer.first;
  const Index stop = is_fault && layer.end < recording_.frames() ? layer.end : layer.end + layer.fade + layer.reach;
  if (!is_fault && start + layer.reach <= first) return layer.sound->read(first, out.slice(0, end - first));

  Audio sound = layer.sound->excerpt(begin, end - begin);
  for (int output = 0; output < out.channels(); ++output) {
    const int microphone = parts_.microphones[output];
    const bool is_missing = std::ranges::count(layer.untrusted, microphone) > 0 && !parts_.conversation;
    // A source's own track stays as it was recorded. Beyond the fault, an output is better made from its microphone.
    if (is_missing && std::ranges::count(parts_.microphones, microphone) == 1)
      as_vector(sound[output]) =
          as_vector(recording_.excerpt(begin, end - begin)[microphone]).array() - parts_.offsets[microphone];
    const Index reach = is_missing ? 0 : layer.reach;
    for (Index t = std::max(begin, start - reach); t < std::min(end, stop + reach); ++t) {
      const auto inside = static_cast<double>(std::min(t - start, stop - t) + reach);
      float& sample = out[output][t - first];
      const float share = smooth_step(inside / static_cast<double>(layer.fade));
      sample = share < 1 ? std::lerp(sample, sound[output][t - begin], share) : sound[output][t - begin];
    }
  }
}

void Layers::fill(Index first, MutableAudioView out) const {
  for (const Layer& layer : layers_) blend(layer, first, out);
}

}  // namespace unmix
