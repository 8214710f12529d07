#include "timeline/find_timeline.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "timeline/filter_selection.hpp"
#include "timeline/microphone_array.hpp"
#include "unmix/error.hpp"

namespace unmix {

Diagnosis examine_for(const Model& model, const Recording& recording, const Options& options) {
  if (recording.channels() != model.channels() || recording.rate() != model.rate()) {
    throw Error(fmt::format("the model is for {} channels at {} Hz, but the recording has {} at {} Hz",
                            model.channels(), model.rate(), recording.channels(), recording.rate()));
  }
  Diagnosis diagnosis = examine(recording, {.progress = options.progress});
  for (int channel = 0; channel < model.channels(); ++channel) {
    const bool needed = model.parts().listens_to(channel) || std::ranges::count(model.parts().microphones, channel) > 0;
    if (needed && diagnosis.channels[channel].state == ChannelState::not_finite)
      throw Error(fmt::format("channel {} has samples that are not finite (NaN or infinity)", channel + 1));
  }
  return diagnosis;
}

Timeline timeline_with(const std::vector<Turn>& turns, const Model::Parts& parts, const Recording& recording,
                       const Diagnosis& diagnosis) {
  std::vector<int> listened;
  for (int channel = 0; channel < recording.channels(); ++channel) {
    if (parts.listens_to(channel) && diagnosis.channels[channel].rms > 0) listened.push_back(channel);
  }
  std::vector<Fault> faults = diagnosis.faults;
  std::erase_if(faults, [&](const Fault& fault) { return fault.kind != Fault::Kind::off && !parts.bridges_faults; });
  // Wind is in the bass alone, so a track still tells what to take out of the others.
  if (parts.tracks) std::erase_if(faults, [](const Fault& fault) { return fault.kind == Fault::Kind::wind; });
  if (parts.conversation) listened = parts.conversation->microphones;
  return segments_of(turns, faults_on(listened, faults, recording), static_cast<int>(listened.size()),
                     recording.frames());
}

FoundTimeline timeline_of(const Model::Parts& parts, const Recording& recording, const Diagnosis& diagnosis,
                          const Progress& progress) {
  if (!parts.conversation)
    return {timeline_with(select_filter_banks(parts, recording, progress), parts, recording, diagnosis)};
  const Array array = array_of(*parts.conversation, recording, parts.offsets, diagnosis.faults);
  const Diarization found = diarize(array, *parts.conversation, progress);
  const std::vector<Turn> turns = turns_of(found, *parts.conversation, array.framing.short_frames().hop());
  return {timeline_with(turns, parts, recording, diagnosis), found.unknown};
}

Timeline find_timeline(const Model& model, const Recording& recording, const Options& options) {
  Timeline timeline;
  with_threads(options.threads, [&] {
    timeline = timeline_of(model.parts(), recording, examine_for(model, recording, options), options.progress).timeline;
  });
  return timeline;
}

}  // namespace unmix
