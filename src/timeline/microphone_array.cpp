#include "timeline/microphone_array.hpp"

#include "core/statistics.hpp"
#include "kernels/guided.hpp"
#include "model/stages.hpp"
#include "timeline/segments.hpp"

namespace unmix {

Conversation with_microphones_of(const Excerpt& excerpt) {
  Conversation conversation;
  const int count = std::min(excerpt.useful, kernels::most_guided_channels);
  for (int k = 0; k < count; ++k) {
    const int row = k * excerpt.useful / count;
    conversation.microphones.push_back(excerpt.channels[row]);
    conversation.gains.push_back(static_cast<float>(1 / excerpt.levels[row]));
  }
  return conversation;
}

Array array_of(const Conversation& conversation, const Recording& recording, const std::vector<float>& offsets,
               const std::vector<Fault>& faults) {
  const std::vector<int>& channels = conversation.microphones;
  Array array{filtered(recording, offsets, selection(recording.channels(), channels, conversation.gains)),
              faults_on(channels, faults, recording)};
  for (Fault& fault : array.faults) fault.channel = index_of(channels, fault.channel);
  return array;
}

std::vector<float> offsets_of(const Diagnosis& diagnosis) {
  std::vector<float> offsets(diagnosis.channels.size());
  std::ranges::transform(diagnosis.channels, offsets.begin(), [](const ChannelDiagnosis& channel) {
    return std::isfinite(channel.offset) ? static_cast<float>(channel.offset) : 0;
  });
  return offsets;
}

}  // namespace unmix
